"""A CLI's signals do not arrive in step. Each test holds still a moment when they disagree."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.agents import ScriptedAgents
from tests.support.processes import until
from tests.support.project import program, tmux

HOUR = 3600


def folder(project):
    return project.root / ".git/git-paw/agents/a"


def fire(project, event):
    """Run a hook that git-paw gave the CLI."""
    hooks = json.loads((folder(project) / "plugin/hooks/hooks.json").read_text())["hooks"]
    subprocess.run(hooks[event][0]["hooks"][0]["command"], shell=True, input=b"{}", check=True)


def date_last_signal(project, seconds_from_now):
    """A signal from the future stays fresh, however slow the machine is."""
    when = time.time() + seconds_from_now
    os.utime(folder(project) / "signals", (when, when))
    return when


def record(status, since):
    """Claude Code's own record. The hook took its caller, this process, for the CLI."""
    path = Path(os.environ["HOME"], ".claude/sessions", f"{os.getpid()}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"status": status, "statusUpdatedAt": since * 1000}))


@pytest.fixture
def claude(project):
    """It has just taken its first prompt, and its record still says `idle`."""
    program("claude", "exec cat")
    project.start("a", cli="claude", flags=["--prompt", "the task"])
    until((folder(project) / "up").exists)
    fire(project, "SessionStart")
    record("idle", time.time())
    fire(project, "UserPromptSubmit")
    return date_last_signal(project, HOUR)


def test_a_turn_has_begun_before_the_record_says_so(project, claude):
    assert "a is working" in project.paw("wait", "--timeout", "0", code=1).stderr


def test_esc_shows_at_once(project, claude):
    record("idle", claude + 1)
    assert project.agent("a")["state"] == "idle"


def test_a_hook_that_ends_after_esc_misleads_only_for_a_moment(project, claude):
    pane = project.agent("a")["pane_id"]
    record("idle", time.time() - HOUR)
    date_last_signal(project, 0)
    until(lambda: tmux("display-message", "-p", "-t", pane, "#{@paw-state}") == "idle")


def test_a_turn_has_begun_before_the_title_says_so(project):
    agents = ScriptedAgents(project, first="working")
    project.start("a", cli="codex")
    log = folder(project) / "signals"
    until(lambda: log.exists() and "Working" in log.read_text())
    agents.signal("a", "idle")
    until(lambda: "Ready" in log.read_text())
    with log.open("a") as lines:
        lines.write("working\n")
    date_last_signal(project, HOUR)
    assert project.agent("a")["state"] == "working"
