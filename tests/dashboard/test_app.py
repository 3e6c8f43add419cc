import os
import re
import signal
from pathlib import Path

import pytest

from tests.support.agents import ScriptedAgents
from tests.support.broker import Broker, message
from tests.support.processes import running, until
from tests.support.project import program, tmux
from tests.support.terminal import Terminal


def dashboard(project, size=(80, 24)):
    terminal = Terminal("git-paw", "dashboard", cwd=project.root, size=size)
    terminal.expect("q quit")
    return terminal


def row(terminal, pattern):
    until(lambda: re.search(pattern, terminal.screen(), re.MULTILINE))


def dashboards():
    return running("git_paw", "dashboard")


def panes():
    form = "#{@paw-label}|#{window_index}|#{pane_top}|#{pane_dead}|#{pane_id}"
    lines = tmux("list-panes", "-a", "-F", form).splitlines()
    return {label.strip(): rest for label, *rest in (line.split("|") for line in lines)}


def test_it_follows_states_reports_edits_and_conflicts(project):
    agents = ScriptedAgents(project)
    project.start("feat/a", "b", cli="codex")
    terminal = dashboard(project)
    agents.signal("b", "waiting")
    row(terminal, r"^ b +codex +▲ waiting")
    project.paw("report", "blocked", "No database", "--agent", "feat/a")
    terminal.expect("feat-a blocked No database")
    project.write({"README.md": "one\ntwo\n"}, project.worktree("feat/a"))
    project.write({"README.md": "three\n"}, project.worktree("b"))
    row(terminal, r"^ feat/a .* blocked +\+2 -1 +b")
    terminal.expect("conflicts with b: README.md")
    terminal.press("Down", "d")
    terminal.expect("+three")
    project.write({"README.md": "four\n"}, project.worktree("b"))
    terminal.expect("+four")
    project.paw("purge", "--force")
    terminal.expect("has no session")
    terminal.press("q")
    terminal.expect("[exit 0]")


def test_agents_text_stays_text(project):
    hostile = "[b]x[/b] [/] [@click=app.quit]y \x1b]2;title\x07\x1b[2J end"
    shown = "[b]x[/b] [/] [@click=app.quit]y \ufffd]2;title\ufffd\ufffd[2J end"
    program("agent", "echo '[red]screen[/] [/x]'; exec cat")
    project.start("a", cli="agent")
    project.write({"[i]": hostile}, project.worktree("a"))
    terminal = dashboard(project, (100, 30))
    terminal.expect("[red]screen[/] [/x]")
    Broker(project).publish(message("question", "a", question=hostile))
    terminal.expect(f"asks {shown}")
    terminal.expect(f"question {shown}")
    terminal.press("d")
    terminal.expect(f"+{shown}")
    terminal.press("l")
    row(terminal, rf"^   {re.escape(shown)}")


def test_its_keys_send_tell_add_merge_and_remove(project):
    agents = ScriptedAgents(project)
    project.configure("supervisor.test_command = 'test -e feature.txt'\n")
    project.start("a", cli="codex")
    project.wait_for_state("a", "idle")
    a, terminal = project.worktree("a"), dashboard(project, (100, 40))

    def fill(key, heading, *texts):
        terminal.press(key)
        terminal.expect(heading)
        for text in texts:
            terminal.type(text)
            terminal.expect(text)
            terminal.press("Enter")
        until(lambda: heading not in terminal.screen())

    def agree(key, question, answer="y"):
        terminal.press(key)
        terminal.expect(question)
        terminal.press(answer)
        until(lambda: question not in terminal.screen())

    terminal.expect("○ idle")
    fill("s", "Type at the prompt of a", "quit [b]now")
    until(lambda: agents.typed("a") == "quit [b]now\n")
    agents.signal("a", "waiting")
    fill("s", "Type at the prompt of a", "yes please")
    terminal.expect("waiting at a dialog")
    project.paw("ask", "Tabs?", "--timeout", "0", cwd=a)
    terminal.expect("asks Tabs?")
    fill("t", "Leave mail for a", "Spaces")
    until(lambda: "asks" not in terminal.screen())
    assert "from @user\n  Spaces" in project.paw("inbox", "--wait", cwd=a).stdout

    fill("a", "Add an agent", "feat/b", "--do it")
    assert agents.arguments("feat-b")[-1].endswith("--do it")
    project.commit({"feature.txt": "x"}, a)
    agree("x", "End a and remove", "Enter")
    agree("m", "Test and merge a?")
    until(lambda: terminal.screen().count("finished") == 2)
    assert (project.root / "feature.txt").exists()

    project.write({"draft.txt": "x"}, a)
    agree("x", "End a and remove")
    terminal.expect("has uncommitted work")
    (a / "draft.txt").unlink()
    agree("x", "End a and remove")
    terminal.expect("Removed a")
    assert [each["branch"] for each in project.status()["worktrees"]] == ["feat/b"]
    assert agents.typed("feat-b") == ""


def test_text_that_is_typed_ahead_of_a_dialog_is_not_taken_for_keys(project):
    project.start("a")
    terminal = dashboard(project)
    terminal.expect("running")
    terminal.type("tmy query, xy\r")
    terminal.expect("@user → a message my query, xy")
    terminal.type("afeat/b\rsay x\r")
    terminal.expect("finished")
    assert [each["branch"] for each in project.status()["worktrees"]] == ["a", "feat/b"]
    terminal.press("t")
    terminal.expect("Leave mail")
    terminal.press("C-c")
    terminal.expect("[exit 0]")


def test_a_done_gives_way_to_what_came_of_it(project):
    project.configure("supervisor.test_command = 'test ! -e bad'\n")
    project.start("good", "bad")
    for name in ("good", "bad"):
        project.commit({name: ""}, project.worktree(name))
        project.paw("report", "done", "--agent", name)
    terminal = dashboard(project)
    terminal.expect("2 of 2 done")
    project.paw("merge", code=1)
    row(terminal, r"1 of 2 done.*\n.*\n good .* landed.*\n bad .* returned")
    project.paw("report", "done", "--agent", "bad")
    row(terminal, r"^ bad .* done")


def test_closing_it_cuts_no_merge_short(project):
    home = Path(os.environ["HOME"])
    check = "touch ~/began; until [ -e ~/go ]; do sleep 0.05; done"
    project.configure(f"supervisor.test_command = '{check}'\n")
    project.start("a", flags=["--supervisor"])
    project.commit({"feature.txt": "x"}, project.worktree("a"))
    pane = panes()["dashboard"][-1]
    for shown, key in (("a · screen", "m"), ("Test and merge", "y")):
        until(lambda shown=shown: shown in tmux("capture-pane", "-p", "-t", pane))
        tmux("send-keys", "-t", pane, key)
    until((home / "began").exists)
    tmux("kill-pane", "-t", pane)
    until(lambda: not dashboards())
    (home / "go").touch()
    until((project.root / "feature.txt").exists)


@pytest.mark.parametrize("ending", ["q", signal.SIGKILL])
def test_its_pane_is_beside_the_supervisor_and_closes_cleanly(project, ending):
    project.start("a", "b", flags=["--supervisor"])
    before = panes()
    *place, pane = before.pop("dashboard")
    assert place == before["supervisor"][:-1]
    until(lambda: "a · screen" in tmux("capture-pane", "-p", "-t", pane))
    tmux("send-keys", "-t", pane, "Down", "Enter")
    focus = ("display-message", "-p", "-t", f"{project.status()['session']}:", "#{pane_id}")
    until(lambda: tmux(*focus) == before["b"][-1])
    if ending == "q":
        tmux("send-keys", "-t", pane, "q")
    else:
        dashboards()[0].send_signal(ending)
    until(lambda: panes() == before)
    assert [each["agent_id"] for each in project.broker()["agents"]] == ["a", "b"]
    project.paw("stop")
    project.paw("start")
    until(dashboards)
    project.paw("stop")
    until(lambda: not dashboards())


def test_from_outside_tmux_a_jump_attaches(project):
    project.start("a", "b")
    terminal = dashboard(project)
    terminal.expect("a · screen")
    terminal.press("Down", "Enter")
    until(lambda: tmux("list-clients", "-F", "#{pane_id}") == project.agent("b")["pane_id"])


def test_25_agents_fit_small_windows(project):
    program("agent", "seq 100; echo the last line; exec cat")
    project.start(*(f"feature/a-rather-long-name-{n:02}" for n in range(25)), cli="agent")
    for size in ((80, 24), (40, 24), (80, 11)):
        terminal = dashboard(project, size)
        terminal.expect("0 of 25 done")
        terminal.press("End")
        terminal.expect("name-24 · screen")
        row(terminal, r"^ \S+-24 .*running")
        terminal.expect("the last line")
        terminal.press("PageUp")
        until(lambda terminal=terminal: "the last line" not in terminal.screen())
        terminal.press("q")
        terminal.expect("[exit 0]")


def test_all_keys_fit_one_line_of_80_columns(project):
    project.start("a")
    terminal = dashboard(project)
    terminal.expect("a · screen")
    terminal.press("m")
    terminal.expect("Test and merge")
    terminal.press("y")
    row(terminal, r"^ enter jump .* o output")
    terminal.expect("finished")


def test_it_needs_a_session_and_a_terminal(project):
    assert "no session" in project.paw("dashboard", code=1).stderr
    project.start("a")
    assert "needs a terminal" in project.paw("dashboard", code=1).stderr
