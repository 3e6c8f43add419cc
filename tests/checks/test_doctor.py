import json
import os
import pwd
import shutil

import psutil
import pytest

from git_paw.broker import listener
from git_paw.checks.doctor import examine
from tests.support.processes import marked, until
from tests.support.project import AS_A_USER, program, run, tmux


def findings(project, *flags):
    """What is not ok, but for the CLIs that this machine happens to lack."""
    done = project.json("doctor", *flags, code=None)
    found = [each for each in done["checks"] if each["status"] != "ok"]
    assert all(each["remedy"] for each in found)
    return [each for each in found if each["name"] != "installed"]


def only(project, group, status, words):
    (finding,) = findings(project)
    assert (finding["group"], finding["status"]) == (group, status)
    assert words in f"{finding['detail']} {finding['remedy']}"
    project.paw("doctor", code=int(status == "fail"))


def test_a_healthy_machine_passes_live(project):
    program("claude", "exec cat")
    done = project.json("doctor", "--live")
    assert done["status"] == "ok"
    groups = {"Environment", "CLIs", "Config", "Broker", "Supervisor", "Hygiene", "Live smoke"}
    assert groups <= {check["group"] for check in done["checks"]}
    assert "✓ session lifecycle" in project.paw("doctor", "--live").stdout


def test_a_failing_selftest_fails_live_only(project):
    program("cat", "exit 1")
    assert findings(project) == []
    (finding,) = findings(project, "--live")
    assert (finding["name"], finding["status"]) == ("session lifecycle", "fail")
    assert finding["detail"].startswith("roster-initial: ")


def test_live_does_not_warn_of_a_killed_selftest_that_it_sweeps(project):
    project.write({f".git-paw/tmp/git-paw-selftest-1-{'0' * 12}/.gitignore": "*\n"})
    only(project, "Hygiene", "warn", "killed selftest")
    assert findings(project, "--live") == []
    assert findings(project) == []


def test_it_writes_nothing_even_where_there_is_something_to_mend(project, tmp_path):
    project.start("a")
    tmux("kill-server")
    until(lambda: not marked())
    (project.root / ".git/git-paw/session.json").write_text("{")

    def snapshot():
        return {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = snapshot()
    assert sorted(each["name"] for each in findings(project)) == ["record", "session"]
    assert snapshot() == before


@pytest.mark.parametrize(
    ("name", "flag", "version"),
    [("git", "--version", "git version 2.30.1"), ("tmux", "-V", "tmux 3.0a")],
)
def test_an_old_program(project, name, flag, version):
    program(name, f'[ "$1" != {flag} ] || exec echo {version}; exec $REAL "$@"')
    only(project, "Environment", "fail", "too old")


def test_a_repository_wrongly_marked_bare(project):
    project.git("config", "core.bare", "true")
    only(project, "Environment", "fail", "core.bare false")


def test_a_tmux_setting_that_ends_detached_sessions(project):
    files = {".tmux.conf": "source-file ~/more.conf", "more.conf": "set -s exit-unattached on"}
    project.write(files, os.environ["HOME"])
    only(project, "Environment", "warn", "exit-unattached")


@pytest.mark.parametrize(
    ("config", "group", "status", "words"),
    [
        ("mouse = 1", "Config", "fail", "`mouse`"),
        ("moose = true", "Config", "warn", "`mouse`"),
        ("inference.config = 'nowhere.toml'", "Config", "fail", "loopd init"),
        ("default_cli = 'nowhere'", "CLIs", "fail", "add-cli"),
        ("supervisor.test_command = 'CI=1 nowhere -q'", "Supervisor", "warn", "nowhere"),
    ],
)
def test_a_fault_in_the_config(project, config, group, status, words):
    project.configure(config)
    only(project, group, status, words)


def test_a_broker_port_that_is_taken(project):
    with listener.listen() as taken:
        project.configure(f"broker.port = {listener.port_of(taken)}")
        only(project, "Broker", "fail", "in use")


def test_a_broker_that_was_killed(project):
    project.start("a")
    project.wait_for_state("a", "running")
    first = project.broker()["pid"]
    psutil.Process(first).kill()
    until(lambda: not psutil.pid_exists(first))
    only(project, "Broker", "warn", "came back")


def test_a_missing_worktree(project):
    project.start("a")
    project.wait_for_state("a", "running")
    shutil.rmtree(project.worktree("a"))
    only(project, "Hygiene", "warn", "is missing")


def test_no_false_alarm_over_shell_words_or_tmux_comments(project):
    project.configure(
        "[supervisor]\n"
        "test_command = 'command -v make'\n"
        "lint_command = 'while false; do :; done'\n"
        "build_command = 'PATH=tools:/bin our-own-tool'\n"
        "fmt_check_command = 'FLAGS=\"-a nowhere -b\" true'\n"
    )
    conf = "set -su exit-unattached\nset -g mouse on # never exit-unattached on\n"
    project.write({".tmux.conf": conf}, os.environ["HOME"])
    assert findings(project) == []


@pytest.mark.parametrize("folder", [".git", ".", ".."])
def test_a_folder_that_start_could_not_write_to(project, folder):
    path = (project.root / folder).resolve()
    path.chmod(0o555)
    done = run(*AS_A_USER, "git-paw", "doctor", "--json", cwd=project.root, code=None)
    path.chmod(0o755)
    (failed,) = [each for each in json.loads(done.stdout)["checks"] if each["status"] == "fail"]
    assert failed["name"] == "repository" and str(path) in failed["detail"]


def test_a_user_without_a_home_folder_gets_a_report(monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert "Environment" not in {each.group for each in examine().checks if each.status == "fail"}
