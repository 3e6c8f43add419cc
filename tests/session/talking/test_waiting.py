import subprocess

from tests.support.agents import ScriptedAgents
from tests.support.processes import until
from tests.support.project import program, tmux
from tests.support.terminal import Terminal


def test_wait_returns_once_every_agent_rests(project):
    agents = ScriptedAgents(project, first="working")
    project.start("a", "b", cli="codex")
    waiter = subprocess.Popen(["git-paw", "wait"], cwd=project.root, stdout=subprocess.PIPE)
    agents.signal("a", "idle")
    agents.signal("b", "working")
    late = project.paw("wait", "--timeout", "0.1", code=1)
    assert "time ran out after 0.1 s: b is working" in late.stderr
    assert waiter.poll() is None
    agents.signal("b", "waiting")
    assert waiter.communicate()[0].split() == [b"a", b"idle", b"b", b"waiting"]
    assert waiter.returncode == 0
    assert project.json("wait", "b", "--until", "idle,waiting")["agents"] == [
        {"agent_id": "b", "state": "waiting", "report": None, "reached": True}
    ]


def test_wait_says_why_it_would_wait_for_ever(project):
    project.start("a", "b")
    project.paw("wait", "--until", "running")
    assert "a is running, and 1 more" in project.paw("wait", "--timeout", "0", code=1).stderr
    terminal = Terminal("git-paw", "wait", cwd=project.root)
    terminal.expect("a is never idle")


def test_wait_for_a_report(project):
    program("worker", "read -r line; git paw report done; exec cat")
    project.start("a", cli="worker")
    project.paw("wait", "--until", "running")
    project.paw("wait", "--until", "done", "--timeout", "0", code=1)
    project.paw("send", "a", "go")
    assert project.paw("wait", "--until", "done").stdout.split() == ["a", "done"]


def test_a_report_from_before_the_last_task_ends_no_wait(project):
    project.start("a")
    project.paw("wait", "--until", "running")
    as_agent = {"cwd": project.worktree("a"), "env": {"GIT_PAW_AGENT_ID": "a"}}
    project.paw("report", "done", **as_agent)
    project.paw("send", "a", "one more thing")
    late = project.paw("wait", "--until", "done", "--timeout", "0", code=1)
    assert "git paw peek a" in late.stderr
    project.paw("report", "done", **as_agent)
    assert project.json("wait", "--until", "done")["agents"][0]["report"] == "done"


def test_wait_gives_up_on_an_agent_that_has_ended(project):
    project.start("a", cli="false")
    assert "never idle: a is exited" in project.paw("wait", "--until", "idle", code=1).stderr
    assert "not a state" in project.paw("wait", "--until", "asleep", code=2).stderr


def test_pause_detaches_and_the_agents_go_on(project):
    project.start("a")
    pid = tmux("list-panes", "-a", "-F", "#{pane_pid}")
    terminal = Terminal("git-paw", "start", cwd=project.root)
    until(lambda: tmux("list-clients"))
    project.paw("pause")
    terminal.expect("[exit 0]")
    assert (project.status()["status"], project.agent("a")["state"]) == ("paused", "running")
    project.paw("start")
    assert project.status()["status"] == "active"
    assert tmux("list-panes", "-a", "-F", "#{pane_pid}") == pid
    project.paw("stop")
    assert project.json("pause")["status"] == "stopped"
