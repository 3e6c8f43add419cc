from git_paw.agents.logger import PART_BYTES
from tests.support.processes import until
from tests.support.project import Project, program

LOGGING = "[logging]\nenabled = true\n"


def test_replay_shows_each_launch_from_its_first_byte(tmp_path):
    project = Project.create(tmp_path / "it's #{a} 100%d")
    project.configure(LOGGING)
    program("hello", r"printf '\033[31mfirst\033[0m \033]52;c;eA==\007words\n'; exec cat")
    project.start("feat/a", cli="hello")
    until(lambda: project.paw("replay", "feat/a", code=None).stdout == "first words\n")
    assert project.paw("replay", "feat-a", "--color").stdout == "\x1b[31mfirst\x1b[0m words\n"
    project.paw("stop")
    project.paw("start")
    until(lambda: project.json("replay", "feat/a")["text"] == "first words\n" * 2)
    assert project.git("status", "--porcelain", "-uall") == "?? .git-paw/config.toml"

    project.paw("remove", "feat/a")
    name = project.status()["session"]
    assert "first" in project.paw("replay", "feat/a", "--session", name, cwd=tmp_path).stdout
    assert "feat-a" in project.paw("replay", "--list").stdout
    project.paw("purge", "--force")
    assert project.json("replay") == {"logs": []}


def test_logs_are_private_and_bounded(project):
    project.configure(LOGGING)
    program("chatty", f"yes {'x' * 150} | head -c {3 * PART_BYTES}; echo the end; exec cat")
    project.start("a", cli="chatty")
    folder = project.root / ".git/git-paw/logs"
    until(lambda: any(b"the end" in part.read_bytes() for part in folder.glob("a.log")), 120)
    parts = [part.stat() for part in folder.iterdir()]
    assert len(parts) == 2
    assert all(part.st_size < PART_BYTES + 100 and part.st_mode & 0o077 == 0 for part in parts)
    assert project.paw("replay", "a").stdout.endswith("the end\n")


def test_nothing_is_logged_unless_asked(project):
    project.start("a")
    project.wait_for_state("a", "running")
    assert "[logging]" in project.paw("replay", "a", code=1).stderr
    assert "no session named" in project.paw("replay", "--session", "paw-x", code=1).stderr
