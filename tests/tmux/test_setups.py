"""tmux.conf files, shells and environments as users have them."""

import os
import shutil
from pathlib import Path

import psutil
import pytest

from tests.support.processes import command_lines, until
from tests.support.project import program, tmux
from tests.support.terminal import Terminal

CONFS = {
    "indexes": "set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on",
    "destroy-unattached": "set -g destroy-unattached on",
    "exit-unattached": "set -s exit-unattached on",
    "remain-on-exit": "set -g remain-on-exit on\nset -s exit-empty off",
    "shell": f"set -g default-shell {shutil.which('fish')}\nset -g default-command 'exec false'",
    "sizes": "set -g window-size smallest\nset -g aggressive-resize on\nset -g default-size 20x5",
    "manual sizes": "set -g window-size manual",
    "formats": "set -g status 3\nset -g pane-border-status bottom\nset -g set-titles on\n"
    "set -g automatic-rename-format '#{b:pane_current_path}\t#(date)'\n"
    "set -g synchronize-panes on",
    "its own session": "new-session -s paw-app",
    "errors": "set -g mode-mouse on\nsource-file /no/such/file\nrun-shell 'echo plugin; exit 1'",
    "sidebar hooks": "set-hook -g after-new-session 'split-window -h cat'\n"
    "set-hook -g after-new-window 'split-window -hb cat'",
    "window hook": "set-hook -g after-new-session 'new-window cat'",
    "layout hooks": "set-hook -g after-split-window 'select-layout even-vertical'\n"
    "set-hook -g after-kill-pane 'resize-pane -Z'",
    "renaming hook": "set-hook -g after-new-session 'rename-session work'",
    "late renaming hook": "set-hook -g session-created 'rename-session work'",
    "failing hooks": "set-hook -g after-new-session 'run-shell false'\n"
    "set-hook -g after-split-window 'select-window -t nowhere'",
}


def our_panes():
    listed = tmux("list-panes", "-aF", "#{pane_id} #{pane_start_command}", code=None)
    return sorted(line.split()[0] for line in listed.split("\n") if " paw:" in line)


@pytest.mark.parametrize("name", CONFS)
def test_a_session_works_under_this_config(project, name):
    Path(os.environ["HOME"], ".tmux.conf").write_text(CONFS[name] + "\n")
    project.configure("[layout]\npanes_per_window = 2")
    program("agent", '[ "$GIT_PAW_BRANCH" = b ] && exit 7; echo "in $(pwd)"; exec cat')
    project.start("a", "b", "c", cli="agent")
    assert project.wait_for_state("b", "exited")["exit_code"] == 7
    project.paw("add", "d")
    project.paw("remove", "c")
    agents = project.status()["worktrees"]
    assert our_panes() == sorted(agent["pane_id"] for agent in agents)
    show = ("display-message", "-p", "-t")
    assert len({tmux(*show, agent["pane_id"], "#{session_id}") for agent in agents}) == 1
    until(lambda: "/app-d" in project.screen("d").replace("\n", ""))
    project.paw("stop")
    assert our_panes() == []
    assert "paw-" not in tmux("list-sessions", code=None) or name == "its own session"


def test_a_manual_window_size_on_a_running_server(project):
    tmux("new-session", "-d", "-s", "mine", "cat")
    tmux("set", "-g", "window-size", "manual")
    project.start("a", "b", "c", "d", "e")
    assert len(our_panes()) == 5
    tmux("has-session", "-t", "=mine")
    assert tmux("show", "-gwv", "window-size") == "manual"


def test_a_shell_rc_is_never_read(project):
    for name in (".zshenv", ".profile", ".bashrc"):
        Path(os.environ["HOME"], name).write_text("sleep 600\n")
    project.paw("start", "--branches", "a", "--cli", "cat", env={"SHELL": shutil.which("zsh")})
    project.wait_for_state("a", "running")


def test_the_c_locale(project):
    env = {"LC_ALL": "C", "LANG": "C"}
    project.paw("start", "--branches", "café", "--cli", "cat", env=env)
    (agent,) = project.json("status", env=env)["worktrees"]
    assert agent["branch"] == "café"
    assert "café" in tmux("display-message", "-p", "-t", agent["pane_id"], "#{@paw-label}")


def test_a_listing_that_does_not_parse_is_an_error(project):
    project.start("a")
    program("tmux", '"$REAL" "$@" | tr "<" _')
    assert "cannot read" in project.paw("purge", "--stale", code=1).stderr
    assert (project.root.parent / "app-a").exists()


def test_arguments_arrive_whole_and_keys_stay_out_of_ps(project):
    words = ["ends;", ";", "#{pid}", "~", "x" * 20_000]
    program("agent", 'printf "%s\\n" "$@" > ../draft; mv ../draft ../seen; exec cat')
    config = {"git-paw/config.toml": f"[clis.odd]\ncommand = {['agent', *words]}"}
    project.write(config, os.environ["XDG_CONFIG_HOME"])
    project.paw("start", "--branches", "a", "--cli", "odd", env={"API_KEY": "hunter2"})
    until((project.root.parent / "seen").exists)
    assert (project.root.parent / "seen").read_text().split("\n")[:-1] == words
    assert "hunter2" not in tmux("list-panes", "-aF", "#{pane_start_command}")
    assert "hunter2" not in str(list(command_lines().values()))


@pytest.mark.parametrize("size", [(80, 24), (20, 6)])
def test_many_agents_on_a_small_terminal(project, size):
    branches = ",".join(f"b{number}" for number in range(12))
    start = ("git-paw", "start", "--detach", "--cli", "cat", "--branches", branches)
    Terminal(*start, cwd=project.root, size=size).expect("[exit 0]")
    assert len(our_panes()) == 12


def test_a_proxy_is_not_used_for_the_broker(project):
    dead = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), "http://127.0.0.1:1")
    project.start("a")
    checks = project.json("doctor", env=dead, code=None)["checks"]
    assert {check["status"] for check in checks if check["group"] == "Broker"} == {"ok"}


def test_a_cli_that_is_only_an_alias(project):
    said = project.paw("start", "--branches", "a", "--cli", "cc-alias", code=1).stderr
    assert "alias" in said.replace("cc-alias", "") and "add-cli" in said


def test_a_deleted_socket_does_not_end_the_agents(project):
    project.start("a")
    pane = project.wait_for_state("a", "running")["pane_id"]
    agent = psutil.Process(int(tmux("display-message", "-p", "-t", pane, "#{pane_pid}")))
    until(lambda: agent.name() == "cat")
    shutil.rmtree(Path(tmux("display-message", "-p", "#{socket_path}")).parent)
    project.paw("start")
    assert tmux("list-panes", "-aF", "#{pane_pid} #{pane_dead}") == f"{agent.pid} 0"
