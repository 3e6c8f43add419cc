"""Repositories as users have them."""

import os
import shutil

import pytest

from tests.support.processes import until
from tests.support.project import Project, program, run, tmux


def round_trip(project):
    """Start, work, remove, gc, restore and purge."""
    project.start("a", "b")
    path = project.worktree("a")
    pane = project.wait_for_state("a", "running")["pane_id"]
    until(lambda: tmux("display-message", "-p", "-t", pane, "#{pane_current_command}") == "cat")
    assert project.git("status", "--porcelain", cwd=path) == ""
    project.write({"README.md": "staged"}, path)
    project.git("add", "README.md", cwd=path)
    project.write({"README.md": "edited"}, path)
    project.paw("remove", "a", "--force")
    project.git("gc", "-q", "--prune=now")
    project.paw("restore", "a")
    assert project.git("show", ":README.md", cwd=path) == "staged"
    assert (path / "README.md").read_text() == "edited"
    assert project.git("branch", "--show-current", cwd=path) == "a"
    link = (path / ".git").read_bytes()
    project.paw("purge", "--force")
    assert [item["branch"] for item in project.json("restore")["trash"]] == ["a"]
    assert "b" not in project.branches()
    return link


def needs(option, *command, cwd=None):
    shown = run("git", *command, "-h", cwd=cwd, code=None)
    if option not in shown.stdout + shown.stderr:
        pytest.skip(f"this git has no --{option}")


@pytest.mark.parametrize(
    "name",
    [
        "a.b:c d",
        "日本語",
        "#{pid} #(touch x) ##",
        'it\'s "$HOME" ~ %s;',
        "-x\n*",
        os.fsdecode(b"\xff"),
    ],
)
def test_any_name(tmp_path, name):
    project = Project.create(tmp_path / name / name)
    round_trip(project)
    assert [path.name for path in project.root.parent.iterdir()] == [name]


@pytest.mark.parametrize("flag", ["--object-format=sha256", "--ref-format=reftable", "--shared"])
def test_any_format(tmp_path, flag):
    needs(flag[2:].partition("=")[0], "init")
    round_trip(Project.create(tmp_path / "app", flag))


def test_relative_worktree_paths_stay_relative(project):
    needs("relative-paths", "worktree", "add", cwd=project.root)
    project.git("config", "worktree.useRelativePaths", "true")
    assert round_trip(project) == b"gitdir: ../app/.git/worktrees/app-a\n"


# Not both at once: git 2.56 then cannot read the index that it wrote.
@pytest.mark.parametrize("index", ["core.splitIndex=true", "feature.manyFiles=true"])
def test_a_config_that_changes_gits_output(project, index):
    for setting in (
        *("color.ui=always", "status.showStash=true", index),
        *("log.showSignature=true", "submodule.recurse=true"),
        *("branch.autoSetupMerge=always", "core.logAllRefUpdates=false", "core.autocrlf=input"),
        *("extensions.worktreeConfig=true", "column.ui=always", "core.abbrev=4"),
    ):
        project.git("config", *setting.split("="))
    round_trip(project)


def test_git_may_be_told_to_distrust_bare_repositories(project):
    project.git("config", "--global", "safe.bareRepository", "explicit")
    round_trip(project)


def test_a_sparse_checkout_gives_sparse_worktrees(project):
    project.commit({"wanted/x": "x", "huge/y": "y"})
    project.git("sparse-checkout", "set", "--sparse-index", "wanted")
    project.start("c")
    path = project.worktree("c")
    assert (path / "wanted/x").exists() and not (path / "huge").exists()
    project.write({"huge/new": "outside the cone"}, path)
    assert project.json("remove", "c", "--force")["trashed"]
    project.paw("restore", "--empty")
    round_trip(project)


@pytest.mark.parametrize("layout", ["bare", "dot-bare", "separate", "shallow"])
def test_any_layout(project, tmp_path, layout):
    root, url = tmp_path / "other/shop", f"file://{project.root}"
    if layout == "dot-bare":
        project.git("clone", "-q", "--bare", url, root / ".bare")
        (root / ".git").write_text("gitdir: ./.bare\n")
    else:
        flag = {"bare": "--bare", "separate": f"--separate-git-dir={tmp_path}/git"}
        project.git("clone", "-q", flag.get(layout, "--depth=1"), url, root)
    round_trip(Project(root))


def test_every_folder_of_the_repository_sees_one_session(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "mine")
    here = project.commit({"deep/er/x": "x"}, tmp_path / "mine")
    (tmp_path / "link").symlink_to(project.root)
    said = project.paw("start", "--branches", "a", "--cli", "cat", cwd=tmp_path / "mine/deep/er")
    assert f"mine ({here[:7]})" in said.stdout
    assert project.git("rev-parse", "a") == here
    for folder in (project.worktree("a"), project.root / ".git/refs", tmp_path / "link"):
        assert project.json("status", cwd=folder)["repo_path"] == str(project.root)


def test_a_detached_head_is_the_base(project):
    project.git("checkout", "-q", "--detach")
    here = project.commit({"x": "x"})
    assert here[:7] in project.start("a").stdout
    assert project.git("rev-parse", "a") == here


def test_no_commit_yet(tmp_path):
    run("git", "init", "-q", tmp_path / "new")
    said = Project(tmp_path / "new").paw("start", "--branches", "a", "--cli", "cat", code=1)
    assert "no commit yet" in said.stderr


@pytest.mark.parametrize("obstacle", ["mkdir app-b; touch app-b/x", "touch app-b", "ln -s x app-b"])
def test_something_in_the_way(project, tmp_path, obstacle):
    run("sh", "-c", obstacle, cwd=tmp_path)
    assert "in the way" in project.paw("start", "--branches", "a,b", "--cli", "cat", code=1).stderr
    assert project.branches() == ["main"] and os.path.lexists(tmp_path / "app-b")


def test_branches_of_remotes(project, tmp_path):
    remote = Project.create(tmp_path / "remote")
    for name in ("one", "both"):
        remote.git("branch", name)
    for name in ("origin", "fork"):
        project.git("remote", "add", "-f", name, remote.root)
    project.git("branch", "-dr", "fork/one")
    remote.git("branch", "unfetched")
    project.git("config", "branch.autoSetupMerge", "always")
    said = project.paw("start", "--branches", "both", "--cli", "cat", code=1).stderr
    assert "origin/both" in said and "fork/both" in said
    project.start("one", "new", "unfetched", flags=["--base", "origin/main"])
    upstreams = project.git("for-each-ref", "--format=%(refname:short) %(upstream)", "refs/heads")
    assert upstreams.split("\n") == ["main ", "new ", "one refs/remotes/origin/one", "unfetched "]
    assert "unfetched" not in project.git("branch", "-r")


def test_names_that_collide_or_look_like_syntax(project):
    project.git("tag", "v1")
    project.git("branch", "v1")
    tip = project.commit({"x": "x"})
    project.git("tag", "-f", "v1")
    names = ["feat/a", "feat-a", "FEAT_/é", "v1", "supervisor", "#{pid};", "$(x)'\"", "é"]
    project.start(*names)
    agents = project.status()["worktrees"]
    assert len({agent["worktree_path"] for agent in agents}) == len(names)
    for name, agent in zip(names, agents, strict=True):
        path = agent["worktree_path"]
        assert project.git("symbolic-ref", "HEAD", cwd=path) == f"refs/heads/{name}"
        assert (project.git("rev-parse", "HEAD", cwd=path) == tip) == (name != "v1")
    for name in ("--force", "feat", "@{-1}"):
        project.paw("add", "--", name, code=1)
    project.paw("purge", "--force")
    assert project.git("branch", "--format=%(refname:lstrip=2)").split() == ["main", "v1"]


def test_a_checkout_filter_whose_program_is_missing(project):
    project.commit({".gitattributes": "*.md filter=gone\n"})
    project.git("config", "filter.gone.smudge", "no-such-filter")
    project.git("config", "filter.gone.required", "true")
    said = project.paw("start", "--branches", "a,b", "--cli", "cat", code=1).stderr
    assert "no-such-filter" in said
    assert project.branches() == ["main"] and not list(project.root.parent.glob("app-*"))


def test_the_checkout_hook_runs_as_it_would_for_git(project):
    hooks = program("post-checkout", 'echo "$@" > .env').parent
    project.git("config", "core.hooksPath", hooks)
    project.start("a")
    head = project.git("rev-parse", "HEAD")
    assert (project.worktree("a") / ".env").read_text() == f"{'0' * 40} {head} 1\n"


def test_a_deleted_worktree_keeps_what_was_staged(project):
    project.start("a", "b")
    for branch in "ab":
        path = project.worktree(branch)
        project.write({"new": "staged"}, path)
        project.git("add", "new", cwd=path)
        shutil.rmtree(path)
    assert project.json("remove", "a")["trashed"] == ["new"]
    project.paw("stop")
    project.paw("start")
    assert (project.worktree("b") / "new").read_text() == "staged"


@pytest.mark.parametrize("length", [475, 476, 900])
def test_a_very_deep_folder_has_messages_or_says_why_not(tmp_path, length):
    root = tmp_path
    while length - len(str(root)) > 110:
        root /= "d" * 100
    project = Project.create(root / ("e" * (length - len(str(root)) - 1)))
    too_deep = length > 475
    said = [
        project.start("a", "b").stderr,
        project.paw("tell", "a", "hello", code=int(too_deep)).stderr,
        project.paw("doctor", code=None).stdout,
    ]
    assert ["too long for SQLite" in " ".join(text.split()) for text in said] == [too_deep] * 3
    assert len(project.broker()["agents"]) == 2
    assert too_deep or "hello" in str(project.broker("/log"))
    round_trip(project)
