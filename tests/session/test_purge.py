import os
import sys
from pathlib import Path

from tests.support.processes import marked, until
from tests.support.project import AS_A_USER, Project, run, tmux
from tests.support.terminal import Terminal


def test_nothing_is_left(project):
    project.start("a", "b", flags=["--supervisor"])
    project.paw("purge", "--force")
    assert project.status() == {"session": None}
    assert project.branches() == ["main"]
    assert sorted(path.name for path in project.root.parent.iterdir()) == ["app", "home"]
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert not (project.root / ".git-paw").exists()
    assert not list(Path(os.environ["XDG_DATA_HOME"]).rglob("*.json"))
    until(lambda: not marked())


def test_without_a_terminal_it_says_what_is_at_stake_and_refuses(project):
    project.start("a")
    project.commit({"done": "x"}, project.worktree("a"))
    project.write({"draft.txt": "x"}, project.worktree("a"))
    said = project.paw("purge", code=1).stderr
    assert "draft.txt" in said and "unmerged" in said and "--force" in said
    assert project.status()["status"] == "active"


def test_on_a_terminal_it_asks(project):
    project.start("a")
    terminal = Terminal("git", "paw", "purge", cwd=project.root)
    terminal.expect("Purge? [y/N]")
    terminal.type("y\n")
    terminal.expect("[exit 0]")
    assert project.status() == {"session": None}


def test_stale_takes_only_a_crashed_session_and_no_work(project):
    project.start("clean", "dirty")
    clean, dirty = project.worktree("clean"), project.worktree("dirty")
    project.write({".env": "secret"}, dirty)
    assert "No stale session" in project.paw("purge", "--stale").stdout
    tmux("kill-server")
    until(lambda: project.status()["status"] == "stale")
    project.paw("purge", "--stale")
    assert project.status() == {"session": None}
    assert not clean.exists()
    assert (dirty / ".env").read_text() == "secret"


def test_a_repository_out_of_reach_keeps_its_receipt(project, tmp_path):
    other = Project.create(tmp_path / "closed" / "other")
    other.start("a")
    other.root.parent.chmod(0)
    paw = [*AS_A_USER, sys.executable, "-m", "git_paw"]
    listed = run(*paw, "status", "--all", "--json", cwd=project.root)
    run(*paw, "purge", "--stale", cwd=project.root)
    other.root.parent.chmod(0o700)
    assert "Permission denied" in listed.stdout
    assert str(other.root) in project.paw("status", "--all", "--json").stdout
