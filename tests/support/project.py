"""A real repository, with git-paw, git and tmux run in it as a user would."""

import json
import os
import shlex
import shutil
import subprocess
import urllib.request
from pathlib import Path

from tests.support.processes import until

# Put before a command, so that permissions bind it even when root runs the tests.
AS_A_USER = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.getuid() == 0)


def run(*argv, cwd=None, code=0, env=None, input=""):
    """Run a program without a terminal. `code=None` takes any exit code."""
    done = subprocess.run(
        [str(word) for word in argv],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert code in (None, done.returncode), f"{argv}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def tmux(*args, code=0):
    """On this test's own server."""
    return run("tmux", "-u", *args, code=code).stdout.removesuffix("\n")


def captured(*target):
    """A pane's text and history, less the spaces with which tmux 3.2 pads its lines."""
    shown = tmux("capture-pane", "-p", "-J", "-S", "-", *target)
    return "\n".join(line.rstrip() for line in shown.split("\n"))


def program(name, script):
    """Put a shell script first on PATH. `$REAL` in it is the program that it hides."""
    folder = Path(os.environ["HOME"]) / "bin"
    folder.mkdir(exist_ok=True)
    others = [part for part in os.environ["PATH"].split(os.pathsep) if part != str(folder)]
    real = shutil.which(name, path=os.pathsep.join(others)) or ""
    path = folder / name
    path.write_text(f"#!/bin/sh\nREAL={shlex.quote(real)}\n{script}\n")
    path.chmod(0o755)
    os.environ["PATH"] = os.pathsep.join([str(folder), *others])  # `sealed` restores it.
    return path


class Project:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_flags):
        project = cls(root)
        project.root.mkdir(parents=True)
        project.git("init", "-q", *init_flags)
        project.commit({"README.md": "hello\n", ".gitignore": ".env\nnode_modules/\n"})
        return project

    def git(self, *args, cwd=None, **options):
        return run("git", *args, cwd=cwd or self.root, **options).stdout.removesuffix("\n")

    def paw(self, *args, cwd=None, **options):
        # Not `git paw`: git would put its own folder on PATH, ahead of a test's wrappers.
        return run("git-paw", *args, cwd=cwd or self.root, **options)

    def json(self, *args, **options):
        return json.loads(self.paw(*args, "--json", **options).stdout)

    def start(self, *branches, cli="cat", flags=()):
        return self.paw("start", "--branches", ",".join(branches), "--cli", cli, *flags)

    def write(self, files, cwd=None):
        for name, content in files.items():
            path = Path(cwd or self.root) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, cwd=None, message="Change"):
        self.write(files, cwd)
        self.git("add", "-f", "--", *files, cwd=cwd)
        self.git("commit", "-q", "-m", message, cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def configure(self, text):
        self.write({".git-paw/config.toml": text})

    def status(self):
        return self.json("status")

    def agent(self, branch):
        return next(each for each in self.status()["worktrees"] if each["branch"] == branch)

    def worktree(self, branch):
        return Path(self.agent(branch)["worktree_path"])

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n")

    def discovery(self):
        (path,) = (self.root / ".git-paw/sessions").glob("*.json")
        return json.loads(path.read_text())

    def wait_for_state(self, branch, state):
        return until(lambda: (agent := self.agent(branch))["state"] == state and agent)

    def screen(self, branch):
        return captured("-t", self.agent(branch)["pane_id"])

    def broker(self, path="/status", status=None):
        """GET a route of the session's broker."""
        broker = (status or self.status())["broker"]
        headers = {"Authorization": f"Bearer {Path(broker['token_file']).read_text()}"}
        request = urllib.request.Request(broker["url"] + path, headers=headers)
        with urllib.request.urlopen(request, timeout=60) as answer:
            return json.load(answer)
