import pytest


@pytest.fixture
def project(project):
    """`clean` and `clash` each have a commit, and main has moved on."""
    for branch, name in (("clean", "own.txt"), ("clash", "README.md")):
        project.git("switch", "-q", "-c", branch, "main")
        project.commit({name: branch})
    project.git("switch", "-q", "main")
    project.commit({"README.md": "moved on\n"})
    return project


def test_only_on_request(project):
    before = project.git("rev-parse", "clean")
    project.start("clean")
    assert project.git("rev-parse", "clean") == before


def test_a_clean_branch_moves_and_one_that_conflicts_stays(project):
    for setting in ("rebase.autoStash", "rebase.updateRefs"):
        project.git("config", setting, "true")
    project.git("branch", "bookmark", "clean")
    project.write({"README.md": "the user's edit\n"})
    before = project.git("rev-parse", "clash", "bookmark", "main")

    said = project.start("clean", "clash", "new", flags=["--rebase"]).stderr

    assert project.git("rev-parse", "clean^") == project.git("rev-parse", "main")
    assert project.git("rev-parse", "clash", "bookmark", "main") == before
    assert "Rebased clean onto main" in said
    assert "clash is not rebased, and stays as it was: it conflicts in README.md" in said
    assert project.git("status", "-sb", cwd=project.worktree("clash")) == "## clash"
    assert (project.root / "README.md").read_text() == "the user's edit\n"
    assert project.git("stash", "list") == ""


def test_a_stopped_session_is_rebased_except_where_work_is_at_stake(project):
    project.start("idle", "dirty", "secret")
    project.write({"notes.txt": "unsaved"}, cwd=project.worktree("dirty"))
    project.write({".env": "mine"}, cwd=project.worktree("secret"))
    old, new = project.git("rev-parse", "main"), project.commit({".env": "theirs"})
    assert "its agent is running" in project.paw("start", "--rebase").stderr
    project.paw("stop")

    said = project.paw("start", "--rebase").stderr

    assert project.git("rev-parse", "idle", "dirty", "secret").split() == [new, old, old]
    assert "uncommitted work" in said and "would overwrite .env" in said
    assert (project.worktree("secret") / ".env").read_text() == "mine"


def test_an_ignored_file_that_the_branch_once_tracked_is_not_lost(project):
    project.start("a")
    tree = project.worktree("a")
    project.commit({".env": "by mistake"}, cwd=tree)
    project.git("rm", "-q", "--cached", ".env", cwd=tree)
    project.git("commit", "-q", "-m", "Untrack", cwd=tree)
    project.write({".env": "mine"}, cwd=tree)
    project.commit({"more.txt": ""})
    project.paw("stop")
    assert "would overwrite .env" in project.paw("start", "--rebase").stderr
    assert (tree / ".env").read_text() == "mine"
