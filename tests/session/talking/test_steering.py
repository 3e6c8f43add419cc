import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.agents import ScriptedAgents, title
from tests.support.processes import until
from tests.support.project import program, tmux

AWKWARD = 'it\'s "$HOME" `id` #{pane_id} #(id) %s {prompt} \\n ~ é 日本 Enter C-c;'


@pytest.fixture
def agents(project):
    scripted = ScriptedAgents(project)
    project.start("feat/a", "b", cli="codex")
    for branch in ("feat/a", "b"):
        project.wait_for_state(branch, "idle")
    return scripted


def test_text_reaches_that_one_agent_as_it_is(project, agents):
    pane = project.agent("feat/a")["pane_id"]
    tmux("set-option", "-w", "-t", pane, "synchronize-panes", "on")
    tmux("copy-mode", "-t", pane)
    project.paw("send", "feat/a", AWKWARD)
    assert project.agent("feat/a")["state"] == "working"
    assert (agents.typed("feat-a"), agents.typed("b")) == (AWKWARD + "\n", "")
    assert tmux("list-buffers") == ""


def test_stdin_with_long_lines_colours_and_keys(project, agents):
    long = "é" * 9000
    project.paw("send", "b", "-", input=f"\ufeff{long}\r\n\x1b[31mred\x1b[0m \x03\x1b[201~\r\n")
    until(lambda: agents.typed("b") == f"{long}\nred \ufffd\ufffd[201~\n")


def test_a_leading_mark_is_no_command_unless_raw(project, agents):
    project.paw("send", "b", "!rm x")
    project.paw("send", "b", "--raw", "/compact")
    until(lambda: agents.typed("b") == "Message: !rm x\n/compact\n")


def test_a_waiting_agent_is_refused_and_the_others_are_not(project, agents):
    agents.signal("b", "waiting")
    assert "waiting at a dialog" in project.paw("send", "b", "stop", code=1).stderr
    answer = project.json("send", "--all", "go", code=1)
    assert (answer["sent"], [each["agent_id"] for each in answer["refused"]]) == (["feat-a"], ["b"])
    assert (agents.typed("feat-a"), agents.typed("b")) == ("go\n", "")


def test_a_dialog_that_opens_after_the_paste_gets_no_enter(project):
    keys = Path(os.environ["HOME"], "keys")
    script = f"stty raw; {title('idle')}; head -c 2 > /dev/null; {title('waiting')}; cat > {keys}"
    program("codex", script)
    project.configure("[clis.codex]\nsubmit_delay_ms = 3000\n")
    project.start("a", cli="codex")
    project.wait_for_state("a", "idle")
    assert "not submitted" in project.paw("send", "a", "hi", code=1).stderr
    assert keys.read_text() == ""


def test_an_agent_that_is_not_up_is_refused(project):
    agents = ScriptedAgents(project, first=None)
    project.start("a", cli="codex")
    assert "has not come up" in project.paw("send", "a", "hi", code=1).stderr
    assert agents.typed("a") == ""
    project.paw("stop")
    assert "is stopped" in project.paw("send", "a", "hi", code=1).stderr
    assert "is stopped" in project.paw("peek", "a", code=1).stderr


def test_senders_take_turns(project, agents):
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda word: project.paw("send", "b", word), ["one", "two", "three"]))
    until(lambda: sorted(agents.typed("b").splitlines()) == ["one", "three", "two"])


def test_bad_requests(project, agents):
    project.paw("send", "b", code=2)
    project.paw("send", "--all", "b", "hi", code=2)
    project.paw("send", "b", " ", code=2)
    assert "too long" in project.paw("send", "b", "-", input="x" * 200_000, code=1).stderr
    assert "no agent 'c'" in project.paw("send", "c", "hi", code=1).stderr
    assert agents.typed("b") == ""


def test_peek_shows_the_screen_or_the_last_lines(project):
    program("counter", "seq 300; printf '\\033[31mend\\033[0m\\n'; exec cat")
    project.start("a", cli="counter")
    until(lambda: project.paw("peek", "a").stdout.endswith("300\nend\n"))
    assert "\n100\n" not in project.paw("peek", "a").stdout
    assert project.json("peek", "a", "--lines", "2")["text"] == "300\nend"
    assert project.paw("peek", "a", "--lines", "201").stdout.startswith("101\n")


def test_peek_shows_the_only_line_of_an_agent_that_has_exited(project):
    program("failing", "echo 'no API key'; exit 3")
    project.start("a", cli="failing")
    project.wait_for_state("a", "exited")
    until(lambda: "no API key" in project.paw("peek", "a").stdout)


def test_a_cli_that_is_ready_too_early_is_believed_once_its_screen_agrees(project):
    asks = "echo 'Do you trust the files in this folder?'; read -r answer"
    draws = "printf '\\033[2J\\033[HType your message\\n'; exec cat"
    program("gemini", f"{title('working')}; read -r go; {title('idle')}; {asks}; {draws}")
    project.start("a", cli="gemini")
    # Once this one is believed, the daemon has looked at the first one's blank screen too.
    project.paw("add", "b", "--cli", "cat", "--prompt", "pasted")
    until(lambda: "pasted" in project.screen("b"))
    # Of two titles that come at once, tmux would report only the second.
    until((project.root / ".git/git-paw/agents/a/signals").exists)
    tmux("send-keys", "-t", project.agent("a")["pane_id"], "Enter")
    until(lambda: "Do you trust" in project.screen("a"))
    assert "has not come up" in project.paw("send", "a", "hello", code=1).stderr
    tmux("send-keys", "-t", project.agent("a")["pane_id"], "Enter")
    project.wait_for_state("a", "idle")


def test_text_that_stays_in_the_input_box_is_not_called_sent(project):
    program("codex", f"stty -icanon -icrnl -echo; printf '› '; {title('idle')}; exec cat -v")
    project.start("a", cli="codex")
    project.wait_for_state("a", "idle")
    assert "still in the input box" in project.paw("send", "a", "hello", code=1).stderr


def test_send_looks_for_the_new_turn_when_the_last_ends_during_the_paste(project):
    # The first key of the paste ends the turn. Enter changes the title, but not to a new turn.
    ends = f"stty -icanon; {title('working')}; head -c 1; {title('idle')}"
    holds = "read -r rest; printf '\\033]2;Ready for more\\007› stuck'; exec cat"
    program("codex", f"{ends}; {holds}")
    project.configure('[clis.codex]\ncommand = "codex"\nsubmit_delay_ms = 3000\n')
    project.start("a", cli="codex")
    project.wait_for_state("a", "working")
    assert "still in the input box" in project.paw("send", "a", "hello", code=1).stderr


def test_words_without_quotes_get_the_remedy(project):
    for words in (["a", "fix", "the", "test"], ["--all", "fix", "it"]):
        assert "one text in quotes" in project.paw("send", *words, code=2).stderr
