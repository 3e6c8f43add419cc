import psutil

from tests.support.agents import ScriptedAgents
from tests.support.processes import until
from tests.support.project import program, tmux
from tests.support.terminal import Terminal


def shown(project, branch, what):
    return tmux("display-message", "-p", "-t", project.agent(branch)["pane_id"], f"#{{{what}}}")


def summary(project):
    path = project.root / ".git/git-paw/summary"
    return path.read_text().split() if path.exists() else []


def test_a_waiting_agent_shows_everywhere_and_calls(project):
    agents = ScriptedAgents(project)
    project.start("a", "b", cli="codex")
    terminal = Terminal("git-paw", "start", cwd=project.root, size=(120, 30))
    terminal.expect("a+1(idle)")
    agents.signal("a", "working")
    terminal.expect(" [working] a ")

    agents.signal("b", "waiting")
    until(lambda: "git-paw: b is waiting for you" in tmux("show-messages"))
    terminal.expect(" [waiting] b ")
    terminal.expect("a+1(1 waiting)")
    until(lambda: summary(project)[:2] == ["2", "1"])
    assert "git_paw.daemon" in psutil.Process(int(summary(project)[2])).cmdline()

    agents.signal("b", "working")
    terminal.expect("a+1(working)")
    until(lambda: summary(project)[:2] == ["2", "0"])
    assert tmux("show-messages").count("message: git-paw: b is waiting") == 1
    project.paw("stop")
    assert summary(project) == []


def test_the_bell_rings_and_a_window_that_the_user_named_keeps_its_name(project):
    agents = ScriptedAgents(project)
    project.configure("[layout]\npanes_per_window = 1\n")
    project.start("a", "b", cli="codex")
    until(lambda: shown(project, "b", "window_name") == "b(idle)")
    tmux("rename-window", "-t", project.agent("b")["pane_id"], "mine")
    assert shown(project, "b", "window_bell_flag") == "0"
    agents.signal("b", "waiting")
    until(lambda: shown(project, "b", "window_bell_flag") == "1")
    assert shown(project, "b", "window_name") == "mine"


def test_a_cli_with_no_signal_is_running_until_it_exits(project):
    program("once", "read -r line; exit 3")
    project.start("a", cli="once")
    until(lambda: shown(project, "a", "@paw-state") == "running")
    assert shown(project, "a", "window_name") == "a"
    project.paw("send", "a", "go")
    until(lambda: shown(project, "a", "window_name") == "a(exited)")


def test_a_new_launch_does_not_inherit_the_last_one_s_title(project):
    agents = ScriptedAgents(project)
    project.start("a", cli="codex")
    agents.signal("a", "waiting")
    psutil.Process(int(shown(project, "a", "pane_pid"))).kill()
    project.wait_for_state("a", "exited")
    program("codex", "echo Do you trust this folder; exec cat")
    project.paw("start")
    until(lambda: shown(project, "a", "window_name") == "a(check pane)")
    assert project.agent("a")["state"] == "starting"
    assert "check pane" in project.paw("status").stdout
