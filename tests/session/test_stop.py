import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import command_lines, marked, until
from tests.support.project import program, tmux
from tests.support.terminal import Terminal

# One child leaves for a session of its own and loses its parent; the other ignores TERM and HUP.
STUBBORN = f"""
({sys.executable} -c 'import os, time; os.setsid(); open("left", "w"); time.sleep(600)' &)
(trap '' TERM HUP; touch deaf; exec env -u GIT_PAW_RUN sleep 600) &
exec cat
"""


def test_every_process_ends_and_all_work_stays(project):
    program("agent", STUBBORN)
    project.start("a", cli="agent")
    path = project.worktree("a")
    until(lambda: (path / "left").exists() and (path / "deaf").exists())
    project.paw("stop")
    assert [line for line in command_lines().values() if "tmux" not in line[0]] == []
    status = project.status()
    assert (status["status"], status["tmux_running"], status["broker"]) == ("stopped", False, None)
    assert project.agent("a")["state"] == "stopped"
    assert project.discovery()["agents"][0]["worktree_path"] == str(path)
    project.paw("start")
    assert project.wait_for_state("a", "running")["dirty"] == 2


def test_a_dead_panes_process_id_may_be_a_strangers(project):
    project.start("a", cli="true")
    pane = project.wait_for_state("a", "exited")["pane_id"]
    pid = tmux("display-message", "-p", "-t", pane, "#{pane_pid}")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        # The system cannot be made to reuse an id, so tmux's answer is changed.
        program("tmux", f'"$REAL" "$@" | sed s/{pid}/{stranger.pid}/g | tee -a ~/answers')
        project.paw("stop")
        assert str(stranger.pid) in (Path.home() / "answers").read_text()
        assert stranger.poll() is None


def test_nothing_to_stop_is_no_error(project):
    assert "No session" in project.paw("stop").stdout


def test_other_sessions_are_left_alone(project):
    tmux("new-session", "-d", "-s", "paw-app2", "cat")
    project.start("a")
    project.paw("stop")
    project.paw("stop")
    assert tmux("list-sessions", "-F", "#{session_name}") == "paw-app2"


@pytest.mark.parametrize(("answer", "status"), [("y", "stopped"), ("", "active")])
def test_on_a_terminal_it_asks(project, answer, status):
    project.start("a")
    terminal = Terminal("git", "paw", "stop", cwd=project.root)
    terminal.expect("[y/N]")
    terminal.type(f"{answer}\n")
    terminal.expect("[exit")
    assert project.status()["status"] == status


@pytest.mark.parametrize("command", ["stop", "purge"])
def test_typed_in_a_pane_of_the_session(project, command):
    project.start("a", "b", cli="sh")
    pane = project.wait_for_state("a", "running")["pane_id"]
    tmux("send-keys", "-t", pane, f"git paw {command} --force", "Enter")
    until(lambda: not marked())
    assert project.status().get("status") == {"stop": "stopped", "purge": None}[command]
