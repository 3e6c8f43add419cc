import signal
import subprocess

import pytest

from tests.support.landing import checks, contents, feedback, lines, messages
from tests.support.processes import until
from tests.support.project import Project


@pytest.fixture
def project(project):
    project.commit({"f": lines()})
    checks(project, "true")
    return project


def work(project, **files_by_agent):
    project.start(*files_by_agent)
    for name, files in files_by_agent.items():
        if files:
            project.commit(files, project.worktree(name), f"Work of {name}")


def merge(project, *args, code=0):
    return {each["branch"]: each for each in project.json("merge", *args, code=code)["merges"]}


def statuses(merged):
    return " ".join(each["status"] for each in merged.values())


def test_two_that_pass_alone_and_fail_together_are_caught_and_the_queue_goes_on(project):
    checks(project, "if test -f a && test -f b; then echo too many; exit 1; fi")
    work(project, a={"a": "", "f": lines(l1="a")}, b={"b": ""}, c={"f": lines(l1="c")}, d={"d": ""})
    done = project.paw("merge", "--all", code=1)
    assert "merge a: test\nmerge a: ok\n" in done.stderr and "merge b: FAILED" in done.stderr
    assert "a: landed on main" in done.stdout and "d: landed on main" in done.stdout
    assert project.git("ls-files").split() == [".gitignore", "README.md", "a", "d", "f"]
    assert project.git("status", "--porcelain") == ""
    assert "too many" in feedback(project, "b")[-1]
    assert "conflicts with main in:\n  f\n" in "".join(feedback(project, "c"))
    news = messages(project, "b", "agent.advanced-main")
    assert [each["merged_branch"] for each in news] == ["a", "d"]
    assert news[-1]["new_main_sha"] == project.git("rev-parse", "main")


def test_the_commit_that_lands_is_the_one_that_was_tested_though_the_base_moved(project, tmp_path):
    move = f"git -C {project.root} commit --allow-empty -m Meanwhile"
    log = tmp_path / "tested"
    checks(project, f"test -f {log} || {move}; git rev-parse HEAD >> {log}")
    work(project, a={"a": ""})
    assert merge(project, "a")["a"]["commit"] == log.read_text().split()[1]
    assert project.git("log", "-1", "--format=%s", "main^") == "Meanwhile"
    project.commit({"more": ""}, project.worktree("a"))
    checks(project, move)
    assert "keeps moving" in merge(project, "a", code=1)["a"]["error"]
    assert not (project.root / "more").exists()


@pytest.mark.parametrize("when", ["before", "during the checks"])
@pytest.mark.parametrize("name", ["f", "new", ".env"])
def test_the_users_edits_are_never_overwritten(project, name, when):
    project.git("config", "merge.autoStash", "true")
    work(project, a={name: lines(l1="a")}, b={"b": ""})
    project.write({"README.md": "staged"})
    project.git("add", "README.md")
    if when == "before":
        project.write({name: "mine\n"})
    else:
        checks(project, f"echo mine > {project.root / name}")
    merged = merge(project, "--all", code=1)
    assert statuses(merged) == "blocked landed" and name in merged["a"]["error"]
    assert (project.root / name).read_text() == "mine\n"
    assert project.git("show", ":README.md") == "staged"
    assert not feedback(project, "a")


def test_uncommitted_work_is_named(project):
    work(project, a={"a": ""}, b={})
    project.write({"forgotten.py": ""}, project.worktree("a"))
    assert "forgotten.py" in project.paw("merge", "--all", code=1).stdout
    assert not (project.root / "a").exists()
    assert "forgotten.py" in project.paw("merge", "a", "--committed-only").stdout
    assert (project.root / "a").exists()
    project.git("switch", "-c", "elsewhere", cwd=project.worktree("b"))
    assert "elsewhere" in project.paw("merge", "b", code=1).stdout


def test_without_a_command_the_result_is_called_untested(project):
    project.configure("")
    work(project, a={"a": ""})
    done = project.paw("merge", "a")
    assert "untested" in done.stdout and "test_command" in done.stderr


def test_a_squash_into_a_branch_that_is_not_checked_out(project):
    project.git("branch", "release")
    work(project, a={"a": ""})
    project.commit({"a2": ""}, project.worktree("a"), "Second")
    before = project.git("rev-parse", "main")
    for expected in ("landed", "nothing"):
        assert statuses(merge(project, "a", "--squash", "--into", "release")) == expected
    assert project.git("rev-parse", "main", "release^@").split() == [before, before]
    assert "* Work of a\n\n* Second" in project.git("log", "-1", "--format=%B", "release")
    assert "no local branch" in project.paw("merge", "a", "--into", "typo", code=1).stderr


def test_a_dry_run_foresees_the_queue_and_changes_nothing(project):
    checks(project, "false")
    project.commit({"moved": ""})
    work(project, a={"f": lines(l1="a")}, b={"f": lines(l1="b")}, c={})
    project.paw("stop")
    before = contents(project.root)
    merged = merge(project, "--all", "--dry-run", code=1)
    assert statuses(merged) == "ready conflict nothing"
    assert "those before it" in merged["b"]["error"]
    assert contents(project.root) == before


def test_a_remote_base_lands_on_its_local_branch_and_nothing_is_pushed(project, tmp_path):
    project.git("clone", project.root, tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.start("a", flags=["--base", "origin/main"])
    commit = clone.commit({"a": ""}, clone.worktree("a"))
    clone.paw("merge", "a")
    assert clone.git("rev-parse", "main") == commit != project.git("rev-parse", "main")


def test_a_base_is_never_guessed_or_moved_under_a_rebase(project):
    project.git("tag", "v1")
    project.start("a", flags=["--base", "v1"])
    project.commit({"a": ""}, project.worktree("a"))
    assert "--into" in project.paw("merge", "a", code=1).stdout
    project.git("rebase", "--exec", "false", "HEAD^", code=1)
    assert "rebased" in project.paw("merge", "a", "--into", "main", code=1).stdout


def test_two_queues_at_once_land_each_agent_once(project):
    work(project, a={"a": ""}, b={"b": ""})
    runs = [subprocess.Popen(["git-paw", "merge", "--all"], cwd=project.root) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(messages(project, "supervisor", "agent.advanced-main")) == 2


def interrupted_merge(project, when, then=lambda: None):
    argv = ["git-paw", "merge", "--all"]
    with subprocess.Popen(
        argv, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        until(when)
        run.send_signal(signal.SIGINT)
        then()
        said = run.stdout.read()
    assert run.returncode == 130
    return said


def test_ctrl_c_during_the_checks_leaves_nothing_and_what_landed_was_said(project, tmp_path):
    checks(project, f"if test -f b; then touch {tmp_path}/begun; sleep 600; fi")
    work(project, a={"a": ""}, b={"b": ""})
    assert "a: landed on main" in interrupted_merge(project, (tmp_path / "begun").exists)
    assert not (project.root / "b").exists() and not list(tmp_path.glob("app-scratch-*"))


def test_ctrl_c_while_the_base_moves_leaves_no_half_of_it_in_the_checkout(project, tmp_path):
    project.configure("")
    work(project, a={"a": "", "slow": "x", "z": ""}, b={"b": ""})
    begun, go = tmp_path / "begun", tmp_path / "go"
    hold = f"touch {begun}; until test -f {go}; do sleep 0.1; done; cat"
    project.git("config", "filter.slow.smudge", hold)
    project.write({".git/info/attributes": "slow filter=slow\n"})
    assert "a has landed on main" in interrupted_merge(project, begun.exists, go.touch)
    assert project.git("status", "--porcelain") == ""
    assert project.git("rev-parse", "main") == project.git("rev-parse", "a")
    assert len(messages(project, "b", "agent.advanced-main")) == 1


def test_in_a_bare_repository_with_a_sparse_worktree(project, tmp_path):
    project.commit({"dir/g": ""})
    project.git("clone", "--bare", project.root, tmp_path / "bare.git")
    bare = Project(tmp_path / "bare.git")
    checks(bare, "test -f dir/g")
    work(bare, a={"f": lines(l1="a")}, b={})
    bare.git("sparse-checkout", "set", "--sparse-index", "other", cwd=bare.worktree("b"))
    bare.write({"f": lines(l1="b")}, bare.worktree("b"))
    assert [each["files"] for each in bare.json("conflicts", code=1)["conflicts"]] == [["f"]]
    assert merge(bare, "a")["a"]["tested"]
    assert bare.git("rev-parse", "main") == bare.git("rev-parse", "a")
