"""A repository with a bare remote beside it."""

from tests.support.project import run


class Pushing:
    def __init__(self, project):
        self.project = project
        self.remote = project.root.with_name(f"{project.root.name}-remote.git")
        self.hooks = project.root / ".git/hooks"
        self.hook = self.hooks / "pre-push"
        kind = project.git("rev-parse", "--show-object-format")
        run("git", "init", "-q", "--bare", f"--object-format={kind}", self.remote)
        project.git("remote", "add", "origin", self.remote.as_uri())

    def push(self, *args, cwd=None, **options):
        """What the user sees."""
        done = run("git", "push", "origin", *args, cwd=cwd or self.project.root, **options)
        return done.stdout + done.stderr

    def tips(self):
        listed = self.project.git("ls-remote", "--refs", "origin").splitlines()
        return {line.split()[1].split("/", 2)[2]: line.split()[0] for line in listed}

    def use(self, *checks, more=""):
        self.project.configure(f"[hook]\nchecks = {list(checks)}\n{more}")

    def script(self, path, text):
        self.project.write({path: text})
        (self.project.root / path).chmod(0o750)

    def doctor(self):
        checks = self.project.json("doctor", code=None)["checks"]
        return {check["name"]: check for check in checks if check["group"] == "Hooks"}
