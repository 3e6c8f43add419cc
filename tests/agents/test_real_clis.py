"""End to end on the real Claude Code and Codex. Only the model is scripted."""

import re
import shutil

import pytest

from tests.support import real_clis
from tests.support.model_api import DONE, Call, ModelApi
from tests.support.processes import until
from tests.support.project import tmux

pytestmark = real_clis.installed
each_cli = pytest.mark.parametrize("cli", ["claude", "codex"])

PROMPT = '!touch ran; it\'s "$HOME" `id` #{pane_id} é 日本\n--second line;'


@pytest.fixture
def api():
    with ModelApi() as served:
        yield served


def reach(project, branch, state):
    done = project.paw("wait", branch, "--until", state, "--timeout", "90", code=None)
    assert done.returncode == 0, done.stderr + project.screen(branch)


def press(project, branch, *keys):
    tmux("send-keys", "-t", project.agent(branch)["pane_id"], *keys)


def dismiss(project, branch):
    """A CLI ignores keys in a dialog's first moments, so this presses as a user would."""

    def gone():
        press(project, branch, "Escape")
        return not project.paw("wait", branch, "--until=idle", "--timeout=3", code=None).returncode

    until(gone, 90)


@each_cli
def test_a_day_s_work(project, api, cli):
    real_clis.set_up(project, cli, api)
    project.configure('[supervisor]\nagent_approval = "manual"\n[logging]\nenabled = true\n')
    api.answering.clear()
    api.script.put(real_clis.needs_approval(cli, "touch approved"))
    project.start("a", cli=cli, flags=["--prompt", PROMPT])
    reach(project, "a", "working")
    assert "You are agent `a`" in until(lambda: api.heard(PROMPT), 90)[0]

    api.answering.set()
    reach(project, "a", "waiting")
    assert "waiting at a dialog" in project.paw("send", "a", "please stop", code=1).stderr
    until(lambda: "touch approved" in project.paw("peek", "a").stdout)
    dismiss(project, "a")
    assert project.git("status", "--porcelain", cwd=project.worktree("a")) == ""

    project.paw("send", "a", "/first line\nand a second")
    reach(project, "a", "idle")
    assert api.heard("/first line\nand a second")

    # A sibling's conversation is the newest when both come back.
    project.paw("add", "b", "--prompt", "the sibling's task")
    reach(project, "b", "idle")
    project.paw("stop")
    assert DONE in project.paw("replay", "a").stdout
    turns = len(api.turns)
    project.paw("start")
    reach(project, "a", "idle")
    reach(project, "b", "idle")
    project.paw("send", "a", "where were we")
    (history,) = until(lambda: api.heard("where were we"))
    assert (history.count(PROMPT), len(api.turns)) == (1, turns + 1)
    assert "and a second" in history
    assert "the sibling's task" not in history


@each_cli
def test_esc_in_the_middle_of_a_turn_leaves_it_idle(project, api, cli):
    real_clis.set_up(project, cli, api)
    api.answering.clear()
    project.start("a", cli=cli, flags=["--prompt", "update"])
    until(lambda: api.turns, 90)
    reach(project, "a", "working")
    dismiss(project, "a")


@each_cli
def test_send_does_not_submit_what_the_user_is_typing(project, api, cli):
    real_clis.set_up(project, cli, api)
    project.start("a", cli=cli, flags=["--prompt", "the task"])
    reach(project, "a", "idle")
    press(project, "a", "-l", "half a thought " * 20 + "more")
    until(lambda: "more" in project.screen("a"))
    assert "unsent text" in project.paw("send", "a", "hello", code=1).stderr
    assert not api.heard("half a thought")


@each_cli
def test_text_that_the_input_box_would_act_on_reaches_the_model(project, api, cli):
    real_clis.set_up(project, cli, api)
    project.start("a", cli=cli, flags=["--prompt", "the task"])
    for text in ("look at @READ", "the price in $", "a path such as C:\\", "exit"):
        reach(project, "a", "idle")
        turns = len(api.turns)
        project.paw("send", "a", text)
        until(lambda turns=turns: api.turns[turns:])
        assert api.heard(text)


@each_cli
def test_a_prompt_outlives_a_stop_at_the_question_about_trust(project, api, cli):
    real_clis.set_up(project, cli, api, trusted=False)
    project.start("a", cli=cli, flags=["--prompt", "the task"])
    until(lambda: re.search(r"(?i)\btrust\b", project.screen("a")), 90)
    assert "has not come up" in project.paw("send", "a", "hello", code=1).stderr
    project.paw("stop")
    real_clis.set_up(project, cli, api)
    project.paw("start")
    reach(project, "a", "idle")
    assert len(api.heard("the task")) == 1


def test_codex_reports_done_through_mcp_from_inside_its_sandbox(project, api):
    real_clis.set_up(project, "codex", api)
    api.script.put(Call("exec_command", {"cmd": f"{shutil.which('git-paw')} report blocked"}))
    api.script.put(Call("report", {"status": "done", "message": "All green"}, "mcp__git_paw"))
    project.start("a", cli="codex", flags=["--prompt", "the task"])
    reach(project, "a", "done")
    assert api.heard("exited with code 1"), "the sandbox let it through"
    said = [entry["message"]["payload"] for entry in project.broker("/log")["entries"]]
    assert [(each["status"], each["message"]) for each in said] == [("done", "All green")]
