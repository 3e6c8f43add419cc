"""Real pushes through the hook: its checks, and what an agent may push."""

import itertools
import json

import pytest

from tests.support.inference import ScriptedServer
from tests.support.processes import until
from tests.support.project import Project, program, tmux
from tests.support.pushing import Pushing
from tests.support.terminal import Terminal

TESTS = '[supervisor]\ntest_command = "grep -x good verdict"\n'


@pytest.fixture(autouse=True)
def hooked(project):
    project.paw("hook", "install")


def own_state(project):
    """The repository's config, refs, indexes and worktree registrations."""
    git_dir = project.root / ".git"
    paths = [git_dir / name for name in ("config", "index", "HEAD")]
    paths += [*git_dir.glob("worktrees/*/*"), *git_dir.glob("refs/heads/**/*")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.mark.parametrize("linked", [False, True])
def test_the_selftest_runs_by_default_and_leaves_the_repository_alone(project, pushing, linked):
    project.git("worktree", "add", "-q", "../linked")
    folder = project.root.with_name("linked") if linked else project.root
    before = own_state(project)
    shown = pushing.push("main", "linked", cwd=folder)
    assert shown.count("selftest: start\n") == 1
    assert "selftest: ok\n" in shown
    assert set(pushing.tips()) == {"main", "linked"}
    assert own_state(project) == before
    assert project.git("status", "--porcelain") == ""


def test_a_failing_selftest_blocks_the_push(pushing):
    program("tmux", 'case "$*" in *source-file*) echo broken >&2; exit 1;; esac; exec $REAL "$@"')
    shown = pushing.push("main", code=1)
    assert "the push is blocked: selftest failed at the step `start`" in shown
    assert "git push --no-verify" in shown
    assert pushing.tips() == {}


@pytest.mark.parametrize("kind", ["sha1", "sha256"])
def test_tests_judge_each_pushed_commit_and_deletions_run_none(tmp_path, kind):
    project = Project.create(tmp_path / kind, f"--object-format={kind}")
    pushing = Pushing(project)
    project.paw("hook", "install")
    pushing.use("tests", more=TESTS)
    good = project.commit({"verdict": "good\n"})
    project.git("branch", "a-good")
    bad = project.commit({"verdict": "bad\n"})

    project.write({"verdict": "good\n"})
    shown = pushing.push("a-good", "main", code=1)
    assert f"tests of main ({bad[:7]}) failed at the step `test`" in shown
    assert pushing.tips() == {}

    project.write({"verdict": "edited\n"})
    assert pushing.push("a-good", "a-good:refs/heads/twin").count(": ok\n") == 1
    assert pushing.tips() == {"a-good": good, "twin": good}
    assert (project.root / "verdict").read_text() == "edited\n"

    pushing.use("selftest", "tests", more='[supervisor]\ntest_command = "false"\n')
    assert "selftest" not in pushing.push("a-good") + pushing.push(":twin")
    assert pushing.tips() == {"a-good": good}


def test_only_refs_that_bring_code_are_tested(project, pushing):
    pushing.use("tests", more=TESTS)
    pushing.push("--no-verify", "main")
    project.git("tag", "-am", "Old", "old")
    project.git("tag", "blob", "HEAD:README.md")
    project.git("notes", "add", "-m", "A note")
    assert "tests" not in pushing.push("old", "blob", "refs/notes/commits")
    project.commit({"verdict": "bad\n"})
    project.git("tag", "-am", "New", "new")
    assert "tests of tags/new" in pushing.push("new", code=1)


def test_doctor_and_inference_as_checks(project, pushing):
    with ScriptedServer() as server:
        config = server.write_config(project.root / "loopd.toml")
        program("claude", "exec cat")
        pushing.use("doctor", "inference", more=f'[inference]\nconfig = "{config}"\n')
        shown = pushing.push("main")
        assert "doctor: ok\n" in shown
        assert "inference: ok\n" in shown
        server.props["total_slots"] = 7
        assert "inference: FAILED: slot count" in pushing.push("main:other", code=1)
    project.configure('default_cli = "no-such-cli"\n[hook]\nchecks = ["doctor"]\n')
    assert "doctor failed at the step" in pushing.push("main:other", code=1)


def test_a_broken_or_unapproved_config_blocks_and_runs_nothing(project, pushing):
    project.configure("[hook\n")
    assert "--no-verify" in pushing.push("main", code=1)
    text = '[hook]\nchecks = ["tests"]\n[supervisor]\ntest_command = "touch $HOME/ran"\n'
    project.commit({".git-paw/config.toml": text})
    assert "git paw trust" in pushing.push("main", code=1)
    assert not project.root.with_name("home").joinpath("ran").exists()


def test_an_agent_may_only_fast_forward_its_own_branch(project, pushing, tmp_path):
    pushing.use()
    project.start("feat/a", cli="sh")
    agent, numbers = project.agent("feat/a"), itertools.count()
    worktree = agent["worktree_path"]

    def in_pane(arguments):
        said = tmp_path / f"said{next(numbers)}"
        line = f"git push origin {arguments} >{said}.part 2>&1; mv {said}.part {said}"
        tmux("send-keys", "-t", agent["pane_id"], line, "Enter")
        until(said.exists)
        return said.read_text()

    in_pane("HEAD")
    second = project.commit({"a": "1"}, worktree)
    in_pane("feat/a")
    assert pushing.tips() == {"feat/a": second}
    project.commit({"a": "2"}, worktree)
    assert "may push only feat/a, not main" in in_pane("feat/a HEAD:main")
    project.git("tag", "v1")
    assert "not refs/tags/v1" in in_pane("--tags")
    assert "may not delete feat/a" in in_pane(":feat/a")
    assert "may only fast-forward" in in_pane("+main:feat/a")
    assert pushing.tips() == {"feat/a": second}

    # The user, in the same folder, may do all of that.
    pushing.push("+main:feat/a", "HEAD:refs/heads/main", "v1", cwd=worktree)
    assert set(pushing.tips()) == {"feat/a", "main", "v1"}


def test_an_agent_cannot_force_over_commits_that_it_has_not_fetched(project, pushing, tmp_path):
    other = Project.create(tmp_path / "other")
    theirs = other.commit({"theirs": "1"})
    other.git("push", "-q", pushing.remote, "main")
    pane = {"GIT_PAW_AGENT_ID": "main", "GIT_PAW_BRANCH": "main"}
    assert "may only fast-forward" in pushing.push("+main", env=pane, code=1)
    assert pushing.tips() == {"main": theirs}


def test_the_supervisor_pushes_nothing(pushing):
    assert "no branch" in pushing.push("main", env={"GIT_PAW_AGENT_ID": "supervisor"}, code=1)


def test_a_push_with_git_dir_from_outside(project, pushing, tmp_path):
    pushing.use("tests", more=TESTS)
    good = project.commit({"verdict": "good\n"})
    project.git("--git-dir=app/.git", "push", "origin", "main", cwd=tmp_path)
    assert pushing.tips() == {"main": good}


def test_run_by_hand(project, pushing):
    pushing.use("tests", more=TESTS)
    commit = project.commit({"verdict": "bad\n"})
    line = f"HEAD@{{1 day ago}} {commit} refs/heads/x {'0' * 40}\r\n"
    report = json.loads(project.paw("hook", "run", "--json", input=line, code=1).stdout)
    assert (report["status"], list(report["checks"])) == ("failed", [f"tests of x ({commit[:7]})"])
    assert "LOCAL_REF" in project.paw("hook", "run", input="main\n", code=2).stderr
    assert "tests of HEAD" in Terminal("git-paw", "hook", "run", cwd=project.root).expect("exit 1")
