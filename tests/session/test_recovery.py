"""Damaged records, moved folders, full and foreign disks: what doctor says, and the mending."""

import os
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest

from git_paw.checks import hygiene
from git_paw.checks.findings import Scene
from git_paw.config import Config
from git_paw.git.repo import discover
from git_paw.session.removal import rubbish
from tests.support.processes import daemon, marked, until
from tests.support.project import AS_A_USER, Project, program, run, tmux

DAMAGE = {
    "truncated": "truncate -s 40 session.json",
    "empty": ": > session.json",
    "deleted": "rm session.json",
    "both truncated": "truncate -s 40 session.json session.copy",
    "both of another shape": """echo '{"format": 1}' | tee session.json session.copy""",
    "both deleted": "rm session.json session.copy",
    "everything deleted": "cd ..; rm -r git-paw",
}


def doctor(project):
    checks = project.json("doctor", code=None)["checks"]
    return " ".join(c["detail"] for c in checks if c["group"] == "Hygiene" and c["status"] != "ok")


def roster(project):
    fields = ("branch", "cli", "worktree_path", "pane_id")
    return [[agent[field] for field in fields] for agent in project.status()["worktrees"]]


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_record_is_made_again(project, damage):
    project.start("z", "left", "trashed", "a")
    project.write({".env": "key"}, project.worktree("trashed"))
    project.paw("remove", "trashed")
    project.paw("remove", "left", "--keep-worktree")
    project.wait_for_state("z", "running")
    project.wait_for_state("a", "running")
    before, broker = roster(project), project.status()["broker"]
    token = Path(broker["token_file"]).read_text()
    held = daemon()
    held.suspend()  # Or it might mend the record before doctor has seen it.
    run("sh", "-c", DAMAGE[damage], cwd=project.root / ".git/git-paw")
    # This group alone: the whole doctor would wait ten seconds for the suspended broker.
    seen = hygiene.check(Scene(discover(project.root), Config(), None, None, False))
    said = " ".join(finding.detail for finding in seen if finding.status != "ok")
    assert ("missing" if "deleted" in damage else "damaged") in said
    held.resume()
    assert roster(project) == before
    assert doctor(project) == ""
    assert (project.status()["broker"], Path(broker["token_file"]).read_text()) == (broker, token)
    assert [agent["agent_id"] for agent in project.broker()["agents"]] == ["z", "a"]
    project.paw("purge", "--force")
    assert project.status() == {"session": None}
    until(lambda: not marked())


def test_a_damaged_record_with_no_worktree_blocks_nothing(project):
    project.write({".git/git-paw/session.json": "{"})
    assert "damaged" in doctor(project)
    assert "damaged" in project.start("a").stderr


def test_a_newer_format_is_refused_and_kept(project):
    project.write({".git/git-paw/session.json": '{"format": 2}'})
    assert "newer git-paw" in project.paw("purge", "--force", code=1).stderr
    assert (project.root / ".git/git-paw/session.json").exists()


def test_a_damaged_trash_entry_keeps_its_files(project):
    project.start("a")
    project.write({"new": "x"}, project.worktree("a"))
    project.paw("purge", "--force")
    (folder,) = project.root.glob(".git/git-paw/trash/*")
    (folder / "entry.json").write_text("")
    assert str(folder / "files") in doctor(project)
    project.start("b")
    assert (folder / "files/new").read_text() == "x"


@pytest.mark.parametrize("placement", ["sibling", "child"])
@pytest.mark.parametrize("what", ["repository", "folder above"])
@pytest.mark.parametrize("running", [False, True])
def test_a_moved_repository(tmp_path, placement, what, running):
    project = Project.create(tmp_path / "old/app")
    project.configure(f'worktree_placement = "{placement}"')
    project.start("a", "b")
    for branch in "ab":
        project.write({"new": branch}, project.worktree(branch))
        project.wait_for_state(branch, "running")
    project.paw("remove", "b", "--force")
    if not running:
        project.paw("stop")
    if what == "repository":
        project.root = project.root.rename(tmp_path / "shop")
    else:
        project.root = (tmp_path / "old").rename(tmp_path / "new") / "app"
    project.paw("start")
    project.paw("restore", "b")
    for branch in "ab":
        project.wait_for_state(branch, "running")
        status = project.git("status", "-sb", cwd=project.worktree(branch))
        assert status == f"## {branch}\n?? new"
    until(lambda: [agent["agent_id"] for agent in project.broker()["agents"]] == ["a", "b"])
    assert doctor(project) == ""


@pytest.mark.parametrize("with_worktrees", [False, True])
def test_a_copy_never_touches_the_original(tmp_path, with_worktrees):
    project = Project.create(tmp_path / "old/app")
    project.start("a")
    project.write({"new": "x"}, project.worktree("a"))
    before = project.wait_for_state("a", "running")
    project.broker()
    (tmp_path / "new").mkdir()
    # Files of the running session may come and go under it.
    run("cp", "-pR", *tmp_path.glob("old/app" + "*" * with_worktrees), tmp_path / "new", code=None)
    copy = Project(tmp_path / "new/app")
    assert "moved or copied" in doctor(copy)
    if with_worktrees:
        copy.paw("start")
        assert copy.worktree("a") == tmp_path / "new/app-a"
        copy.commit({"new": "y"}, copy.worktree("a"))
    copy.paw("purge", "--force")
    assert project.agent("a") == before


def test_an_old_backup_never_takes_the_worktrees_of_a_newer_session(project, tmp_path):
    project.start("a")
    project.paw("stop")
    backup = Project(shutil.copytree(project.root, tmp_path / "backup"))
    project.paw("purge", "--force")
    project.start("a")
    backup.paw("purge", "--force")
    assert project.git("status", "-sb", cwd=project.worktree("a")) == "## a"
    assert project.agent("a")["dirty"] == 0


def test_a_later_command_finishes_the_deleting(project, monkeypatch):
    project.start("a")
    broken = program("nice", "exit 1")
    project.paw("purge", "--force")
    until(lambda: not marked())
    broken.unlink()
    repo = discover(project.root)
    assert rubbish.stuck(repo) == []
    in_two_hours = time.time() + 7200
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda: in_two_hours)
        assert len(rubbish.stuck(repo)) == 2
    project.paw("restore")
    until(lambda: not list((repo.state_dir / "rubbish").iterdir()))


@pytest.mark.parametrize("to", ["beside", "archive/deeper", "far/far/away"])
def test_a_worktree_moved_with_mv_is_followed(project, tmp_path, to):
    project.start("a")
    pane = project.wait_for_state("a", "running")["pane_id"]
    project.write({"new": "staged"}, project.worktree("a"))
    project.git("add", "new", cwd=project.worktree("a"))
    if "far" not in to:  # That one is found by the agent who stands in it.
        project.paw("stop")
    os.renames(tmp_path / "app-a", tmp_path / to)
    project.paw("start")
    assert project.worktree("a") == tmp_path / to and not (tmp_path / "app-a").exists()
    assert "far" not in to or tmux("list-panes", "-aF", "#{pane_id}") == pane
    project.paw("remove", "a", "--force")
    project.paw("restore", "a")
    assert project.git("status", "-sb", cwd=tmp_path / to) == "## a\nA  new"


def test_worktrees_on_another_file_system(project):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == project.root.stat().st_dev:
        pytest.skip("no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        project.configure('worktree_placement = "child"')
        (project.root / ".git-paw/worktrees").symlink_to(far)
        project.start("a", "b")
        path = Path(far, "a")
        project.write({"new": "x", ".env": "key"}, path)
        (path / "new").chmod(0o700)
        (path / "link").symlink_to("new")
        project.paw("purge", "--force")
        until(lambda: not os.listdir(far))
        project.paw("restore", "a")
        assert project.git("status", "-sb", cwd=path) == "## a\n?? link\n?? new"
        assert (path / "new").stat().st_mode & 0o777 == 0o700 and (path / "link").is_symlink()
        assert (path / ".env").read_text() == "key"


def test_a_full_disk(mounting):
    script = """mkdir disk; mount -t tmpfs -o size=4m tmpfs disk
        git init -q disk/app; cd disk/app; git commit -q --allow-empty -m Start
        git paw start --branches a,b,c --cli cat
        echo work > ../app-a/new
        fill() { cat /dev/zero >> ../filler || true; }
        fill; git paw doctor || true
        git paw add d || echo refused
        fill; git paw status
        fill; git paw stop; git paw status --json
        tmux has-session || echo ended
        fill; git paw remove a --force || echo kept
        fill; git paw remove b
        rm ../filler
        git paw start; git paw status --json; git branch; cat ../app-a/new
    """
    said = " ".join(mounting(script).split())
    for words in ("is full", "refused", '"status": "stopped"', "ended", "kept", "Removed b"):
        assert words in said
    assert said.endswith("+ c * main work") and "+ a" in said and " d " not in said


def test_folders_without_permissions(project):
    paw = shlex.join([*AS_A_USER, sys.executable, "-m", "git_paw"])
    project.start("a", "b")
    a, b = project.worktree("a"), project.worktree("b")
    project.write({"hidden/work": "x"}, a)
    project.write({"node_modules/x/y": "cache"}, b)
    for folder, mode in ((a / "hidden", 0), (a, 0o555), (b / "node_modules/x", 0o555), (b, 0o555)):
        folder.chmod(mode)
    assert "hidden/" in run("sh", "-c", f"{paw} purge --force", cwd=project.root).stdout
    until(lambda: not list((project.root / ".git/git-paw/rubbish").iterdir()))
    run("sh", "-c", f"{paw} restore a", cwd=project.root)
    (a / "hidden").chmod(0o700)
    assert (a / "hidden/work").read_text() == "x" and not b.exists()


@pytest.mark.parametrize("command", ["purge --force", "remove a --force", "remove a", "prune"])
def test_a_worktree_that_cannot_be_looked_at_is_not_taken_for_gone(project, command):
    project.configure('worktree_placement = "child"')
    project.start("a")
    path = project.worktree("a")
    project.commit({"landed": "x"}, path)
    project.git("merge", "-q", "a")
    project.write({"staged": "x"}, path)
    project.git("add", "staged", cwd=path)
    path.parent.chmod(0)
    paw = [*AS_A_USER, sys.executable, "-m", "git_paw", *command.split()]
    done = run(*paw, cwd=project.root, code=None)
    path.parent.chmod(0o700)
    assert done.returncode == 1 and "Permission denied" in done.stderr
    assert project.git("status", "-s", cwd=path) == "A  staged"
    assert project.branches() == ["a", "main"]


@pytest.mark.parametrize(
    "emptied", ["worktrees/app-a/HEAD", "refs/heads/a", "worktrees/app-a/index"]
)
def test_a_file_of_gits_that_a_power_cut_emptied(project, emptied):
    project.start("a", "b")
    path = project.worktree("a")
    project.write({"new": "x"}, path)
    project.write({f".git/{emptied}": ""})
    assert [bool(each["trashed"]) for each in project.json("purge", "--force")["removed"]] == [1, 0]
    project.paw("restore", "a")
    assert (path / "new").read_text() == "x"


def test_folders_nested_without_end(project):
    project.start("a")
    bottom = project.worktree("a") / ".env" / ("d/" * 1200)
    run("sh", "-c", 'mkdir -p "$0"; echo work > "$0/file"', bottom)
    try:
        project.paw("purge", "--force")
        assert project.json("restore")["trash"][0]["bytes"] > 0
        project.paw("restore", "a")
        assert (bottom / "file").read_text() == "work\n"
    finally:
        run("rm", "-rf", project.root, project.root.parent / "app-a")  # Too deep for pytest.
