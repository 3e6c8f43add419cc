import os
import shutil
import stat
from pathlib import Path

import pytest

from tests.support.project import program, run


def make_work(project, path):
    project.write({"README.md": "staged"}, path)
    project.git("add", "README.md", cwd=path)
    project.write({"README.md": "edited", "new.txt": "new", ".env": "secret"}, path)


@pytest.mark.parametrize("command", [["remove", "feat/a", "--force"], ["purge", "--force"]])
def test_everything_comes_back_after_a_gc(project, command):
    project.start("feat/a", "b")
    path = project.worktree("feat/a")
    make_work(project, path)
    before = project.git("status", "-sb", "--ignored", cwd=path)
    said = project.paw(*command).stdout
    assert "git paw restore feat/a" in said and "14 days" in said and ".env" in said
    assert not path.exists()
    assert stat.S_IMODE((project.root / ".git/git-paw/trash").stat().st_mode) == 0o700
    assert project.git("for-each-ref", "--format=%(refname)").count("refs/") == len(
        project.branches()
    )
    collect_garbage(project)
    assert "feat/a" in project.paw("restore").stdout

    restored = project.json("restore", "feat/a")
    assert restored["launched"] == (command[0] == "remove")
    assert project.git("status", "-sb", "--ignored", cwd=path) == before
    assert project.git("show", ":README.md", cwd=path) == "staged"
    assert (path / "README.md").read_text() == "edited"
    assert (path / ".env").read_text() == "secret"
    assert "locked" not in project.git("worktree", "list")
    assert project.json("restore") == {"trash": []}


def test_a_hook_that_forbids_ref_updates_does_not_stop_the_trash(project):
    project.start("a")
    path = project.worktree("a")
    project.write({"new": "x"}, path)
    project.git("config", "core.hooksPath", program("reference-transaction", "exit 1").parent)
    project.paw("remove", "a", "--force")
    project.paw("restore", "a")
    assert project.git("status", "-sb", cwd=path) == "## a\n?? new"


def test_it_never_overwrites(project):
    project.start("a", "b")
    project.write({"first": "1"}, project.worktree("a"))
    project.paw("remove", "a", "--force")
    project.paw("add", "a")
    assert "never overwrites" in project.paw("restore", "a", code=1).stderr
    assert len(project.json("restore")["trash"]) == 1


def test_a_branch_that_moved_on_is_left_alone(project):
    project.start("a", "b")
    path = project.worktree("a")
    project.write({"first": "1"}, path)
    project.paw("remove", "a", "--force")
    project.git("branch", "-f", "a", project.commit({"later": "2"}))
    assert project.json("restore", "a")["detached"]
    assert project.git("status", "--porcelain", cwd=path) == "?? first"


@pytest.mark.parametrize(
    ("config", "flags"), [("[worktree]\ntrash_days = 0", []), ("", ["--empty"])]
)
def test_entries_expire_or_are_emptied(project, config, flags):
    project.configure(config)
    project.start("a")
    project.write({"draft": "1"}, project.worktree("a"))
    project.paw("purge", "--force")
    project.paw("restore", *flags)
    assert project.json("restore") == {"trash": []}
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_an_overdue_entry_is_not_deleted_by_asking_for_it(project):
    project.configure("[worktree]\ntrash_days = 0")
    project.start("a")
    project.write({"draft": "1"}, project.worktree("a"))
    project.paw("purge", "--force")
    project.paw("restore", "a")
    assert (project.root.parent / "app-a/draft").read_text() == "1"


def stuck_in(project, operation):
    """An agent whose operation met a conflict, with an edit to `notes` in its autostash."""
    project.commit({"notes": "old"})
    project.start("a", "b")
    path = project.worktree("a")
    project.commit({"README.md": "theirs"})
    project.commit({"README.md": "ours"}, path)
    project.write({"notes": "precious"}, path)
    project.git(*operation.split(), "--autostash", "main", cwd=path, code=1)
    return path


def collect_garbage(project):
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")


@pytest.mark.parametrize("operation", ["rebase", "rebase --apply", "merge"])
def test_an_autostash_outlives_a_gc(project, operation):
    path = stuck_in(project, operation)
    before = project.git("status", cwd=path)
    project.paw("remove", "a", "--force")
    collect_garbage(project)
    assert not project.json("restore", "a")["detached"]
    assert project.git("status", cwd=path) == before
    project.git(operation.split()[0], "--abort", cwd=path)
    assert project.git("status", "-sb", cwd=path) == "## a\n M notes"
    assert (path / "notes").read_text() == "precious"


@pytest.mark.parametrize(
    "script",
    [
        "git checkout -q a",
        "git rebase -q main a",
        "git update-ref refs/worktree/x HEAD; git reset -q --hard a",
        "git update-ref refs/rewritten/label HEAD; git reset -q --hard a; touch new",
    ],
)
def test_a_commit_that_head_has_left_outlives_a_gc(project, script):
    project.start("a")
    path = project.worktree("a")
    project.git("checkout", "-q", "--detach", cwd=path)
    commit = project.commit({"x": "lone"}, path)
    run("sh", "-ec", script, cwd=path)
    project.paw("purge", "--force")
    collect_garbage(project)
    project.paw("restore", "a")
    assert project.git("show", f"{commit}:x") == "lone"
    assert project.git("rev-parse", "HEAD", cwd=path) == project.git("rev-parse", "a")


@pytest.mark.parametrize("leave", ["git checkout -q a", "git switch -q --orphan new"])
def test_left_commits_come_back_findable_though_their_reflog_has_expired(project, leave):
    project.start("a")
    path, commits = project.worktree("a"), []
    for name in "xy":
        project.git("checkout", "-q", "--detach", "a", cwd=path)
        commits.append(project.commit({name: "lone"}, path))
    run("sh", "-ec", leave, cwd=path)
    for _ in range(2):
        assert "commits on no branch" in project.paw("remove", "a", code=1).stderr
        project.paw("remove", "a", "--force")
        collect_garbage(project)
        project.paw("restore", "a")
    project.git("gc", "-q", "--prune=now")
    project.git("switch", "-q", "a", cwd=path)
    for commit in commits:
        assert commit in project.git("reflog", cwd=path)
        assert project.git("cat-file", "-t", commit) == "commit"


@pytest.mark.parametrize("damage", ["", "f" * 40])
def test_a_left_commit_is_kept_beside_a_damaged_branch(project, damage):
    project.start("a")
    path = project.worktree("a")
    project.git("checkout", "-q", "--detach", cwd=path)
    commit = project.commit({"x": "lone"}, path)
    project.git("checkout", "-q", "a", cwd=path)
    project.git("branch", "other")
    (project.root / ".git/refs/heads/other").write_text(damage)
    project.paw("remove", "a", "--force")
    (project.root / ".git/refs/heads/other").unlink()
    collect_garbage(project)
    assert project.git("show", f"{commit}:x") == "lone"


def test_a_commit_left_for_an_orphan_outlives_a_gc(project):
    project.start("a")
    path = project.worktree("a")
    project.git("checkout", "-q", "--detach", cwd=path)
    commit = project.commit({"x": "lone"}, path)
    project.git("switch", "-q", "--orphan", "new", cwd=path)
    assert "commits on no branch" in project.paw("remove", "a", code=1).stderr
    project.paw("remove", "a", "--force")
    collect_garbage(project)
    assert not project.json("restore", "a")["detached"]
    assert project.git("show", f"{commit}:x") == "lone"
    assert project.git("status", "-sb", cwd=path) == "## No commits yet on new"


def test_a_rebase_in_the_trash_neither_holds_its_branch_nor_winds_it_back(project):
    path = stuck_in(project, "rebase")
    project.paw("remove", "a", "--force")
    project.paw("add", "a")
    later = project.commit({"later": "x"}, path)
    project.paw("remove", "a")
    assert project.json("restore", "a")["detached"]
    project.git("rebase", "--abort", cwd=path)
    assert project.git("rev-parse", "a") == later and (path / "notes").read_text() == "precious"


def test_a_bisect_in_the_trash_does_not_hold_its_branch(project):
    for number in "123":
        project.commit({"n": number})
    project.start("a")
    path = project.worktree("a")
    project.git("bisect", "start", "HEAD", "HEAD~3", cwd=path)
    project.write({"new": "x"}, path)
    project.paw("purge", "--force")
    project.git("checkout", "-q", "a")
    project.git("checkout", "-q", "main")
    project.paw("restore", "a")
    project.git("bisect", "reset", cwd=path)
    assert project.git("status", "-sb", cwd=path) == "## a\n?? new"


@pytest.fixture
def trashed(project):
    """The files of an entry that has a staged file."""
    project.start("a")
    project.write({"new": "staged"}, project.worktree("a"))
    project.git("add", "new", cwd=project.worktree("a"))
    project.paw("purge", "--force")
    return project.json("restore")["trash"][0]["path"]


@pytest.mark.parametrize("how", ["mv", "cp -R"])
def test_a_worktree_taken_out_by_hand_is_the_users(project, trashed, tmp_path, how):
    run(*how.split(), trashed, tmp_path / "mine")
    project.git("worktree", "repair", cwd=tmp_path / "mine")
    project.paw("restore", "a", code=1)
    project.paw("restore", "--empty")
    assert project.git("status", "-sb", cwd=tmp_path / "mine") == "## a\nA  new"
    assert "locked" not in project.git("worktree", "list")


def test_a_copy_taken_out_by_hand_gets_an_entry_of_its_own(project, trashed, tmp_path):
    run("cp", "-R", trashed, tmp_path / "mine")
    project.git("worktree", "repair", cwd=tmp_path / "mine")
    project.write({"new": "later"}, tmp_path / "mine")
    project.start("a")
    project.paw("remove", "a", "--force")
    entries = project.json("restore")["trash"]
    assert [Path(each["path"], "new").read_text() for each in entries] == ["later", "staged"]


def test_a_restored_child_worktree_keeps_the_status_clean(project):
    config = {"git-paw/config.toml": 'worktree_placement = "child"'}
    project.write(config, os.environ["XDG_CONFIG_HOME"])
    project.start("a")
    project.write({"new": "x"}, project.worktree("a"))
    project.paw("purge", "--force")
    project.paw("restore", "a")
    assert project.git("status", "--porcelain") == ""


def test_an_entry_that_git_removed_is_not_listed(project, trashed):
    project.git("worktree", "remove", "-f", "-f", trashed)
    assert project.json("restore") == {"trash": []}


def test_an_entry_whose_files_were_deleted_gives_back_what_was_staged(project, trashed, tmp_path):
    shutil.rmtree(trashed)
    assert "files were deleted" in project.paw("restore", "a").stderr
    assert project.git("status", "-sb", cwd=tmp_path / "app-a") == "## a\nA  new"
