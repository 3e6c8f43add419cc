"""Typing to an agent and reading its screen."""

import contextlib
import fcntl
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from git_paw import process
from git_paw.agents import activity, prompts, signals
from git_paw.agents.activity import TO_PASTE, State
from git_paw.errors import PawError, UsageError
from git_paw.files import exists, modified, private_dir, read_optional, write_atomic
from git_paw.git.repo import Repo
from git_paw.session.state import mail, record
from git_paw.session.state.live import Live, look
from git_paw.session.state.record import SUPERVISOR, Session
from git_paw.session.status import state
from git_paw.text import printable
from git_paw.tmux import screen

# In the agent's folder. Its time is that of the last task that was sent, and it holds the number
# of the report which that task has outdated.
LAST_TASK = "last-task"
# How long a CLI may take to show that it has begun on a message.
_TAKING_SECONDS = 5.0
# And to clear the last one from its input box.
_CLEARING_SECONDS = 2.0
# What `peek` shows of an agent that has exited.
_LAST_LINES = 50
_COLOURS = re.compile(r"\x1b\[[\d;:]*[mK]")
_REFUSALS: dict[State, tuple[str, str]] = {
    "waiting": (
        "is waiting at a dialog",
        "Enter would approve it. Answer it in its pane, then send again.\n"
        "To see it: git paw peek {name}",
    ),
    "starting": (
        "has not come up yet",
        "It may be asking something: git paw peek {name}\nTo wait for it: git paw wait {name}",
    ),
    "exited": ("has exited", "`git paw start` launches it again."),
    "stopped": ("is stopped", "`git paw start` brings it back."),
}


class Refused(PawError):
    """Nothing was typed."""


def pane_name(session: Session, name: str) -> str:
    """The id of the agent with this branch or id, or `supervisor`."""
    return name if name == SUPERVISOR and session.supervisor_cli else session.find(name).id


def check_length(text: str) -> None:
    if len(os.fsencode(text)) > prompts.MAX_BYTES:
        raise PawError(
            f"the text is over {prompts.MAX_BYTES // 1024} KiB, too long to paste",
            "Put it in a file, and tell the agent to read that.",
        )


def pasteable(text: str) -> str:
    """`text` with nothing in it that a CLI would take for a key."""
    check_length(text)
    text = printable(_COLOURS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")).rstrip("\n")
    if not text.strip():
        raise UsageError("there is no text to send", "A bare Enter could approve something.")
    return text


def send(repo: Repo, name: str, text: str, *, raw: bool = False, task: bool = True) -> None:
    """Paste `text` and submit it. `raw` lets it be one of the CLI's own commands.

    A `task` may be new work, of which an earlier `done` says nothing.
    """
    text = pasteable(text)
    session = record.required(repo)
    name = pane_name(session, name)
    folder = record.agent_dir(repo, name)
    with _keyboard(repo, name):
        live = look(session)
        before = state(repo, live, name)
        if before in _REFUSALS:
            cause, remedy = _REFUSALS[before]
            raise Refused(f"{name} {cause}; nothing was sent", remedy.format(name=name))
        about = signals.launched(folder)
        _require_empty_input(folder, live, name)
        marks = "" if raw else about.command_marks
        if task and not raw:
            report = mail.reports(repo, session).get(name) if session.broker_url else None
            write_atomic(folder / LAST_TASK, b"%d" % (report.seq if report else 0))
        rested = _paste(repo, session, live, name, prompts.as_message(text, marks)) == "idle"
        # Its turn may have ended during the paste, and a hook is the first to tell.
        rested |= signals.history(folder, about)[-1:] == ["idle"]
        heard = signals.count_busy(folder, about)
        _enter(folder, live, name)
        if rested and not raw:
            _see_it_taken(folder, live, name, heard)


def is_outdated(repo: Repo, name: str, report: mail.Report) -> bool:
    """Whether the agent has been sent a task since it made this report."""
    return read_optional(record.agent_dir(repo, name) / LAST_TASK) == b"%d" % report.seq


def paste_first_prompt(repo: Repo, session: Session, name: str) -> None:
    """For the daemon, once it has seen the CLI come up."""
    folder = record.agent_dir(repo, name)
    with _keyboard(repo, name):
        live, text = look(session), read_optional(folder / TO_PASTE)
        if text is None or activity.signalled(folder, live.panes.get(name)) in _REFUSALS:
            return
        try:
            if text and not exists(folder / prompts.GIVEN):
                (folder / prompts.GIVEN).touch()
                _paste(repo, session, live, name, printable(os.fsdecode(text)).rstrip("\n"))
                _enter(folder, live, name)
        finally:
            (folder / TO_PASTE).unlink(missing_ok=True)


def peek(repo: Repo, name: str, lines: int | None = None) -> str:
    """The last `lines` of the agent's pane, by default its screen, with no escape sequences."""
    session = record.required(repo)
    name, live = pane_name(session, name), look(session)
    if name not in live.panes:
        raise PawError(
            f"{name} is stopped, so it has no screen",
            "`git paw start` brings it back.\nWith [logging], `git paw replay` shows its past.",
        )
    pane = live.panes[name]
    lines = lines or (_LAST_LINES if pane.dead else 0)
    shown = printable(screen.capture(live.server, pane.id, lines))
    return "\n".join(shown.split("\n")[-lines:])


def _has_draft(folder: Path, live: Live, name: str) -> bool:
    mark, pane = signals.launched(folder).input_mark, live.panes[name]
    return bool(mark and prompts.has_draft(screen.before_cursor(live.server, pane.id), mark))


def _require_empty_input(folder: Path, live: Live, name: str) -> None:
    """The user may be typing there. After Esc, Claude Code also puts the last prompt back."""
    seconds = (modified(folder / "sent") or 0) + _CLEARING_SECONDS - time.time()
    if not process.wait_until(lambda: not _has_draft(folder, live, name), seconds):
        raise Refused(
            f"{name} has unsent text in its input box; nothing was sent",
            "It would be submitted along with yours. Clear or submit it in its pane.",
        )


def _see_it_taken(folder: Path, live: Live, name: str, heard: int) -> None:
    """Also keeps a `wait` that follows from taking the last turn's end for this one's."""
    about = signals.launched(folder)
    taken = process.wait_until(lambda: signals.count_busy(folder, about) > heard, _TAKING_SECONDS)
    if not taken and _has_draft(folder, live, name):
        raise PawError(
            f"the text was pasted, but is still in the input box of {name}",
            "Submit it in its pane. If this recurs, raise its [clis] submit_delay_ms.",
        )


def _paste(repo: Repo, session: Session, live: Live, name: str, text: str) -> State:
    """Returns the agent's state once Enter may follow."""
    folder, pane = record.agent_dir(repo, name), live.panes[name]
    about = signals.launched(folder)
    screen.Keyboard(live.server, pane).paste(prompts.closed(text, about.command_marks))
    # A CLI takes an Enter that follows at once for a part of the paste.
    time.sleep(about.submit_delay_ms / 1000)
    current = look(session).panes.get(name)
    now = activity.signalled(folder, current if current and current.pid == pane.pid else None)
    if now in _REFUSALS:
        raise PawError(
            f"the text was pasted but not submitted: {name} {_REFUSALS[now][0]}",
            f"Look at its pane: git paw peek {name}",
        )
    return now


def _enter(folder: Path, live: Live, name: str) -> None:
    screen.Keyboard(live.server, live.panes[name]).enter()
    (folder / "sent").touch()


@contextlib.contextmanager
def _keyboard(repo: Repo, name: str) -> Iterator[None]:
    """One writer at a time, so that two texts never run into one message."""
    with open(private_dir(record.agent_dir(repo, name)) / "typing", "ab") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        yield
