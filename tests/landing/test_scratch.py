import subprocess
import sys

import psutil
import pytest

from git_paw import config
from git_paw.agents.reaping import alive
from git_paw.git.repo import discover
from git_paw.landing import scratch
from git_paw.session.state import lock
from git_paw.steps import Reporter
from tests.support.processes import until
from tests.support.project import Project


def check(project, commit="HEAD", worktree=None, **supervisor):
    settings = config.combine({"supervisor": supervisor, "worktree": worktree or {}})
    commit = project.git("rev-parse", commit)
    return scratch.check(discover(project.root), settings, commit, Reporter(None))


def scratches(project):
    return sorted(project.root.parent.glob("app-scratch-*"))


def test_it_is_prepared_like_an_agents_worktree_and_then_removed(project, tmp_path):
    library = Project.create(tmp_path / "library")
    project.git("config", "--global", "protocol.file.allow", "always")
    project.git("submodule", "add", library.root, "lib")
    project.commit({"version": "1"})
    project.commit({"version": "2"})
    project.write({".env": "secret", "node_modules/left.js": ""})
    report = check(
        project,
        "HEAD^",
        {"copy": [".env"], "setup": ["touch made"], "teardown": [f"cp made {tmp_path}/torn"]},
        fmt_check_command="test $(cat version) = 1 && test $GIT_PAW_PORT -gt 0",
        lint_command="test -f .env && test -f made && test -f lib/README.md",
        test_command='while [ "$PWD" != / ]; do test ! -d node_modules || exit 1; cd ..; done',
    )
    assert report["status"] == "ok", report
    names = [step["name"] for step in report["steps"]]
    assert names == ["check out", "setup", "fmt", "lint", "test"]
    assert (tmp_path / "torn").exists()
    assert not scratches(project)
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_it_stops_at_the_first_failure_and_keeps_the_end_of_its_output(project):
    report = check(project, lint_command="seq 500; echo bad >&2; exit 3", test_command="true")
    assert (report["status"], report["steps"][-1]["name"]) == ("failed", "lint")
    assert "(exit 3)" in report["error"]
    assert report["remedy"].endswith("500\nbad") and "\n100\n" not in report["remedy"]


def test_without_a_command_it_is_skipped(project):
    assert check(project)["status"] == "skipped"


def test_a_command_that_hangs_is_ended(project):
    assert "timeout_seconds" in check(project, test_command="sleep 600", timeout_seconds=1)["error"]


@pytest.mark.parametrize("command", ["rm .git", 'rm -rf "$PWD"', "mkdir x && chmod 500 x"])
def test_it_is_removed_whatever_the_tests_do_to_it(project, command):
    assert check(project, test_command=command)["status"] == "ok"
    assert not scratches(project)
    assert len(project.git("worktree", "list").splitlines()) == 1


def test_a_killed_run_is_swept_and_a_live_one_is_not(project, tmp_path):
    code = """if True:
        import sys
        from git_paw import config, steps
        from git_paw.git.repo import discover
        from git_paw.landing import scratch
        settings = config.combine({"supervisor": {"test_command": sys.argv[1]}})
        scratch.check(discover(), settings, "HEAD", steps.Reporter(None))"""
    pid = tmp_path / "pid"
    command = f"echo $$ > {pid}; exec sleep 600"
    project.git("worktree", "add", "--detach", tmp_path / "app-scratch-mine")
    with subprocess.Popen([sys.executable, "-c", code, command], cwd=project.root) as other:
        try:
            tests = psutil.Process(int(until(lambda: pid.exists() and pid.read_text())))
            assert not lock.is_busy(discover(project.root))
            check(project, test_command="true")
            assert len(scratches(project)) == 2 and alive(tests)
        finally:
            other.kill()
    check(project, test_command="true")
    assert scratches(project) == [tmp_path / "app-scratch-mine"]
    assert not alive(tests)
