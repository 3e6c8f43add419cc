"""Submodules, through start, remove and restore."""

import pytest

from tests.support.project import Project, run

ALLOW = ("-c", "protocol.file.allow=always")


@pytest.fixture
def project(project, tmp_path):
    """It has deps/lib, which has inner. Their origins are out of reach, as without a network."""
    inner, lib = (Project.create(tmp_path / "origins" / name) for name in ("inner", "lib"))
    for outer, added, folder in ((lib, inner, "inner"), (project, lib, "deps/lib")):
        outer.git(*ALLOW, "submodule", "add", "-q", added.root, folder)
        outer.git("commit", "-qm", "Add a submodule")
    project.git(*ALLOW, "submodule", "update", "-q", "--init", "--recursive")
    (tmp_path / "origins").rename(tmp_path / "offline")
    return project


def test_they_come_from_the_main_checkout_and_leave_no_trash(project, tmp_path):
    unpushed = project.commit({"fix": "local"}, project.root / "deps/lib")
    project.git("commit", "-qam", "Use the fix")
    config = (project.root / ".git/config").read_text()
    project.start("a", "b")
    lib = project.worktree("a") / "deps/lib"
    assert (lib / "inner/README.md").exists()
    assert project.git("rev-parse", "HEAD", cwd=lib) == unpushed
    assert project.git("rev-parse", "origin/main", cwd=lib) != unpushed
    assert project.git("remote", "get-url", "origin", cwd=lib) == str(tmp_path / "origins/lib")
    assert project.agent("a")["dirty"] == 0
    project.paw("remove", "a")
    project.paw("purge", "--force")
    assert project.json("restore") == {"trash": []}
    assert (project.root / ".git/config").read_text() == config
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("folder", "then"),
    [
        ("deps/lib", "git -C ../.. commit -qam Bump"),
        ("deps/lib/inner", "git checkout -q @^"),
        ("deps/lib", "git tag mine; git reset -q --hard @^"),
        ("deps/lib", "git branch mine; cd ../..; git submodule deinit -f ."),
    ],
)
def test_a_commit_inside_survives_remove_gc_and_restore(project, folder, then):
    project.start("a")
    path = project.worktree("a")
    commit = project.commit({"work": "inside"}, path / folder)
    git_dir = project.git("rev-parse", "--absolute-git-dir", cwd=path / folder)
    run("sh", "-ec", then, cwd=path / folder)
    assert "submodule" in project.paw("remove", "a", code=1).stderr
    project.paw("remove", "a", "--force")
    project.git("gc", "-q", "--prune=now")
    project.paw("restore", "a")
    show = (f"--git-dir={git_dir}", "--work-tree=.", "show", f"{commit}:work")
    assert project.git(*show) == "inside"
    assert project.git("status", "--porcelain", cwd=path) == ""


def test_an_ignored_file_inside_is_kept(project):
    project.start("a")
    project.write({"deps/lib/inner/.env": "key"}, project.worktree("a"))
    assert project.json("remove", "a")["trashed"] == ["deps/lib/inner/.env"]


def test_they_still_work_after_the_repository_is_renamed(project):
    project.start("a")
    project.paw("stop")
    project.root = project.root.rename(project.root.with_name("renamed"))
    project.paw("start")
    assert project.git("log", "-1", "--format=%s", cwd=project.worktree("a") / "deps/lib/inner")
    assert project.agent("a")["dirty"] == 0


@pytest.mark.parametrize("reachable", [True, False])
def test_one_that_the_main_checkout_lacks_is_fetched_if_it_can_be(project, tmp_path, reachable):
    project.git("submodule", "deinit", "-f", ".")
    if reachable:
        (tmp_path / "offline").rename(tmp_path / "origins")
        project.git("config", "--global", "protocol.file.allow", "always")
    said = project.start("a").stderr
    assert (project.worktree("a") / "deps/lib/inner/README.md").exists() == reachable
    assert ("left empty" in said) != reachable


def test_a_session_inside_a_submodule(project):
    lib = Project(project.root / "deps/lib")
    lib.start("a")
    assert lib.json("status", cwd=lib.worktree("a"))["repo_path"] == str(lib.root)
    lib.paw("purge", "--force")
    assert project.git("status", "--porcelain") == ""
