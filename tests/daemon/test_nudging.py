from git_paw.daemon.nudging import NUDGE
from tests.support.agents import ScriptedAgents
from tests.support.broker import Broker, feedback, message
from tests.support.processes import until
from tests.support.project import program, tmux
from tests.support.terminal import Terminal

TOLD = NUDGE + "\n"


def round_passes(project, agents):
    """`witness` is told of new mail, so the duty has seen all that came before."""
    agents.signal("witness", "idle")
    before = agents.typed("witness")
    project.paw("tell", "witness", "hello")
    until(lambda: agents.typed("witness") == before + TOLD)
    project.wait_for_state("witness", "working")


def test_only_an_idle_agent_with_unread_mail_of_its_own_is_told_and_once(project):
    agents = ScriptedAgents(project)
    project.start("busy", "asked", "reader", "idle", "witness", cli="codex")
    program("mute", 'exec cat > "$HOME/mute.typed"')
    project.paw("add", "mute", "--cli", "mute")
    for name, state in {"busy": "working", "asked": "waiting", "reader": "working"}.items():
        agents.signal(name, state)
    broker = Broker(project)
    for name in ("busy", "busy", "asked", "reader", "mute"):
        broker.publish(feedback(name, "Repair this"))
    broker.publish(message("intent", "busy", files=["f"], summary="", valid_for_seconds=9))
    project.paw("inbox", cwd=project.worktree("reader"))
    agents.signal("reader", "idle")
    round_passes(project, agents)
    assert [agents.typed(name) for name in ("busy", "asked", "reader", "idle")] == [""] * 4

    agents.set_title("busy", "idle")
    until(lambda: agents.typed("busy") == TOLD)
    project.wait_for_state("busy", "working")
    agents.signal("busy", "idle")
    round_passes(project, agents)
    assert agents.typed("busy") == TOLD
    assert project.screen("mute").strip() == ""


def test_questions_reach_the_supervisor_but_not_under_the_users_hands(project):
    agents = ScriptedAgents(project)
    project.configure("supervisor.dashboard = false\n")
    project.start("a", "witness", cli="codex", flags=["--supervisor"])
    until(lambda: project.status()["supervisor"] == "idle")
    user = Terminal("tmux", "attach", cwd=project.root)
    user.expect("supervisor")
    agents.signal("witness", "idle")
    project.paw("ask", "Tabs?", "--timeout", "0", cwd=project.worktree("a"))
    project.paw("tell", "witness", "hello")
    until(lambda: user.press("BSpace") or agents.typed("witness") == TOLD)
    assert agents.typed("supervisor") == ""
    tmux("detach-client", "-s", project.status()["session"])
    until(lambda: agents.typed("supervisor") == TOLD)
