import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import marked, until
from tests.support.project import AS_A_USER, Project, program, run, tmux
from tests.support.terminal import Terminal

STEPS = [
    *("pick-port", "create-repo", "start", "roster-initial", "add", "roster-after-add"),
    *("remove", "roster-after-remove", "stop"),
]

KILL_BROKER = f"""{sys.executable} -c '
import os, psutil
for each in psutil.process_iter(["cmdline", "environ"]):
    run = (each.info["environ"] or {{}}).get("PAW_SELFTEST_RUN")
    if run == os.environ["PAW_SELFTEST_RUN"] and "git_paw.daemon" in each.info["cmdline"]:
        each.kill()
        each.wait()
'"""
ADDING_B = '*"worktree add"*selftest-b*'


def git_does(pattern, action):
    program("git", f'case "$*" in {pattern}) {action};; esac\nexec $REAL "$@"')


def tmux_ignores(command):
    batch = f'*source-file*) grep -v {command} | $REAL "$@"; exit'
    program("tmux", f'case "$*" in {batch};; *{command}*) exit;; esac\nexec $REAL "$@"')


def nothing_is_left(project):
    assert marked() == []
    assert not (project.root / ".git-paw").exists()
    assert os.listdir(os.environ["TMPDIR"]) == []


def fails_at(project, step, words):
    done = project.paw("selftest", "--json", code=1)
    report = json.loads(done.stdout)
    reached = STEPS[: STEPS.index(step) + 1]
    assert [each["name"] for each in report["steps"]] == reached, done.stderr
    assert [each["status"] for each in report["steps"]] == ["ok"] * (len(reached) - 1) + ["failed"]
    verdict, *detail = done.stderr.splitlines()[len(reached) :]
    assert verdict.startswith(f"selftest: FAILED: {step}: expected ")
    assert all(line.startswith("  ") for line in detail)
    assert words in done.stderr


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_pass_shows_nine_steps_and_leaves_nothing(project, tmp_path):
    before = snapshot(tmp_path)
    done = project.paw("selftest", "--no-skip")
    assert done.stderr.splitlines() == [f"selftest: {word}" for word in (*STEPS, "ok")]
    assert done.stdout == ""
    nothing_is_left(project)
    assert snapshot(tmp_path) == before


def test_pick_port_fails_when_no_socket_can_be_had():
    script = (
        "import resource, sys\n"
        "from git_paw.checks import selftest\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))\n"
        "selftest.run(selftest.Reporter(sys.stderr))"
    )
    lines = run(sys.executable, "-c", script).stderr.splitlines()
    assert lines[0] == "selftest: pick-port"
    assert lines[1].startswith("selftest: FAILED: pick-port: expected a free port")
    assert os.listdir(os.environ["TMPDIR"]) == []


@pytest.mark.parametrize(
    ("step", "words", "break_it"),
    [
        ("create-repo", "not today", lambda: git_does("commit*", "echo not today >&2; exit 1")),
        ("create-repo", "a repository", lambda: git_does("init*", "exit 0")),
        ("start", "tmux did not open", lambda: tmux_ignores("new-session")),
        ("roster-initial", "a dead one", lambda: program("cat", "exit 3")),
        ("roster-initial", "checked out", lambda: git_does("*read-tree*", "exit 0")),
        ("add", "disk on fire", lambda: git_does(ADDING_B, "echo disk on fire >&2; exit 1")),
        ("roster-after-add", "that it died", lambda: git_does(ADDING_B, KILL_BROKER)),
        ("roster-after-add", "selftest-a", lambda: git_does(ADDING_B, "tmux kill-window -t {end}")),
        ("remove", "stray", lambda: git_does("*status*", "touch stray")),
        ("roster-after-remove", "panes beside", lambda: tmux_ignores("kill-pane")),
        ("stop", "paw-repo", lambda: tmux_ignores("kill-session")),
    ],
)
def test_it_fails_at_the_step_that_is_broken(project, step, words, break_it):
    break_it()
    fails_at(project, step, words)
    nothing_is_left(project)


def test_a_session_on_another_socket_fails_and_is_taken_back(project):
    tmux("new-session", "-d", "-s", "mine", "cat")
    mine, real = tmux("display-message", "-p", "#{socket_path}"), shutil.which("tmux")
    program("tmux", f'shift; [ "$1" != -S ] || shift 2; exec $REAL -u -S {mine} "$@"')
    fails_at(project, "start", "private tmux socket")
    assert run(real, "list-sessions", "-F", "#{session_name}").stdout == "mine\n"


def test_a_process_that_outlives_stop_fails(project):
    git_does(ADDING_B, "sleep 600 >/dev/null 2>&1 &\n")
    fails_at(project, "stop", "sleep")
    nothing_is_left(project)


def test_a_step_that_hangs_runs_into_its_deadline(project):
    git_does(ADDING_B, "sleep 600")
    fails_at(project, "add", "20 s")
    nothing_is_left(project)


def held_at_add(project, tmp_path):
    """A selftest that has a live session and waits in its `add` step."""
    held = tmp_path / "held"
    git_does(ADDING_B, f'[ -z "$HOLD" ] || {{ touch {held}; sleep 600; }}')
    child = subprocess.Popen(
        ["git-paw", "selftest", "--json"],
        cwd=project.root,
        env={**os.environ, "HOLD": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    until(held.exists)
    return child


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing(project, tmp_path, number):
    child = held_at_add(project, tmp_path)
    child.send_signal(number)
    out, err = child.communicate()
    assert err.splitlines()[-1] == "selftest: FAILED: add: interrupted"
    assert json.loads(out)["error"] == "add: interrupted"
    assert child.returncode == 130
    nothing_is_left(project)


def test_the_next_run_sweeps_a_killed_one_and_nothing_else(project, tmp_path):
    child = held_at_add(project, tmp_path)
    scratch = project.root / ".git-paw/tmp"
    (theirs,) = scratch.iterdir()
    assert project.git("status", "--porcelain") == ""
    project.paw("selftest")
    assert theirs.exists(), "a live run was swept"
    child.kill()
    child.communicate()
    assert "killed selftest" in project.paw("doctor").stdout
    project.write({"notes/a": "mine", "git-paw-selftest-1-0123456789ab/b": "mine"}, scratch)
    project.paw("selftest")
    assert not theirs.exists()
    assert sorted(snapshot(scratch).values()) == [b"mine", b"mine"]
    shutil.rmtree(scratch.parent)
    nothing_is_left(project)


def test_several_at_once(project):
    argv = ["git-paw", "selftest", "--no-skip"]
    children = [subprocess.Popen(argv, cwd=project.root) for _ in range(4)]
    assert [child.wait() for child in children] == [0] * 4
    nothing_is_left(project)


def test_inside_tmux_the_users_server_is_untouched(project):
    terminal = Terminal("tmux", "new-session", "-s", "paw-repo", "sh", cwd=project.root)
    terminal.expect("[paw-repo]")
    before = tmux("list-panes", "-a", "-F", "#{session_name} #{pane_id} #{pane_pid}")
    terminal.type("git paw selftest\n")
    assert "✓ selftest: stop (" in terminal.expect("✓ selftest: ok (")
    assert tmux("list-panes", "-a", "-F", "#{session_name} #{pane_id} #{pane_pid}") == before


def test_inside_a_hook_of_a_linked_worktree(project, tmp_path):
    linked = tmp_path / "linked"
    project.git("worktree", "add", "-q", linked)
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexec git paw selftest --no-skip\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    config = (project.root / ".git/config").read_text()
    project.write({"README.md": "edited"}, linked)
    project.git("-c", "core.abbrev=9", "commit", "-qam", "Mine", cwd=linked)
    assert project.git("log", "--all", "--format=%s").split("\n") == ["Mine", "Change"]
    assert project.branches() == ["linked", "main"]
    assert (project.root / ".git/config").read_text() == config
    nothing_is_left(project)


def test_the_users_settings_and_other_installations_play_no_part(project):
    home = os.environ["HOME"]
    settings = {
        ".tmux.conf": "set -s exit-unattached on",
        ".config/git-paw/config.toml": "?",
        "signing": "[commit]\ngpgsign = true\n[gpg]\nprogram = false",
    }
    project.write(settings, home)
    project.write({"git_paw/__init__.py": "raise SystemExit(9)"})
    ours = shutil.which("git-paw")
    program("git-paw", "exit 9")
    env = {"GIT_CONFIG_GLOBAL": f"{home}/signing", "GIT_PAW_LISTEN_FD": "0", "LC_ALL": "C"}
    run(ours, "selftest", "--no-skip", cwd=project.root, env=env | {"HTTP_PROXY": "http://["})


def test_in_a_very_deep_folder_with_an_odd_name(tmp_path):
    project = Project.create(tmp_path.joinpath(*["d" * 200] * 5, "é #{x} $y; 'z'"))
    project.paw("selftest", "--no-skip", env={"TMPDIR": str(project.root.parent)})
    assert os.listdir(project.root.parent) == [project.root.name]
    nothing_is_left(project)


def test_outside_a_repository_it_uses_the_temp_folder(project, tmp_path):
    git_does("init*", f"pwd > {tmp_path}/where")
    run("git-paw", "selftest", "--no-skip")
    assert (tmp_path / "where").read_text().startswith(os.path.realpath(os.environ["TMPDIR"]))
    nothing_is_left(project)


def test_without_tmux_it_skips(project, tmp_path):
    ours, env = shutil.which("git-paw"), {"PATH": str(tmp_path / "only-git")}
    os.mkdir(env["PATH"])
    os.symlink(shutil.which("git"), tmp_path / "only-git/git")
    done = run(ours, "selftest", "--json", cwd=project.root, env=env)
    assert done.stderr == "selftest: skipped: tmux is not on PATH\n"
    assert json.loads(done.stdout)["status"] == "skipped"
    run(ours, "selftest", "--no-skip", cwd=project.root, env=env, code=1)
    checks = json.loads(run(ours, "doctor", "--live", "--json", env=env, code=1).stdout)["checks"]
    levels = {check["name"]: check["status"] for check in checks}
    assert (levels["tmux"], levels["session lifecycle"]) == ("fail", "warn")


def test_in_a_read_only_repository_it_uses_the_temp_folder(project):
    project.root.chmod(0o555)
    run(*AS_A_USER, "git-paw", "selftest", "--no-skip", cwd=project.root)
    project.root.chmod(0o755)
    nothing_is_left(project)


def test_with_closed_streams_and_children_ignored(project):
    def hand_down():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for descriptor in range(3):
            os.close(descriptor)

    argv = ["git-paw", "selftest", "--no-skip", "--json"]
    subprocess.run(argv, cwd=project.root, preexec_fn=hand_down, check=True)
    nothing_is_left(project)
