"""Showing each agent's state in tmux and for the shell's prompt, and calling when one waits.

Hooks, changes of title and exits all leave their trace in files, so tmux is asked only after
one of those has changed.
"""

import contextlib
import os
import time
from pathlib import Path

from git_paw.agents import activity, launch, signals
from git_paw.daemon.context import Context
from git_paw.files import read_optional, stamp, write_atomic
from git_paw.git.repo import Repo
from git_paw.session import status
from git_paw.session.state import record, views
from git_paw.session.state.live import Live, look
from git_paw.session.state.record import SUPERVISOR, Session
from git_paw.tmux import labels, screen, taps
from git_paw.tmux.server import Command

GLANCE_SECONDS = 0.5
# For what leaves no trace, such as a pane that the user closed.
LISTING_SECONDS = 15.0
MESSAGE_MS = 3000


def run(context: Context) -> None:
    watched: list[str] = []
    seen, due = stamp(watched), 0.0
    while True:
        now = stamp(watched)
        if (now != seen or time.monotonic() >= due) and (session := context.session()):
            live = look(session)
            before, watched = watched, _traces(context.repo, live)
            changing = _announce(context.repo, session, live)
            # A file that is new to the list may have changed since it was read.
            seen = now if watched == before else []
            due = time.monotonic() + (1 if changing else LISTING_SECONDS)
        time.sleep(GLANCE_SECONDS)


def _traces(repo: Repo, live: Live) -> list[str]:
    paths: list[Path | None] = [record.paths(repo)[0]]
    for name, pane in live.panes.items():
        folder = record.agent_dir(repo, name)
        own = signals.record_path(folder, signals.launched(folder), pane.pid)
        paths += [folder, signals.log_path(folder), own]
    return [str(path) for path in paths if path]


def _announce(repo: Repo, session: Session, live: Live) -> bool:
    """Returns whether a state may change by the mere passing of time."""
    coding = [agent.id for agent in session.roster]
    shown, changing = dict.fromkeys(live.panes, ""), False
    commands: list[Command] = []
    calling = []
    for name in (name for name in (SUPERVISOR, *coding) if name in live.panes):
        pane, folder = live.panes[name], record.agent_dir(repo, name)
        changing |= bool(activity.just_begun(folder))
        state = status.state(repo, live, name)
        shown[name] = "check pane" if activity.is_stuck(folder, state) else state
        if state == "starting" and launch.up_since(folder):
            changing |= shown[name] == state or activity.is_about_to_begin(folder)
        if not pane.shown_state:
            commands.append(taps.note_exit(pane.id, signals.log_path(folder)))
            changing = True  # It may have exited just before that.
        if state == "working":
            signals.note_work(folder)
        if state == "waiting" and pane.shown_state != state:
            calling.append(name)
    commands += labels.state_commands(list(live.panes.values()), shown)
    live.server.each(commands)
    live.server.each(_messages(live, calling))
    for name in calling:
        with contextlib.suppress(OSError):  # The pane has closed meanwhile.
            screen.ring(live.panes[name])
    waiting = list(shown.values()).count("waiting")
    summary = f"{len(coding)} {waiting} {os.getpid()}\n".encode()
    if live.running and read_optional(views.summary_path(repo)) != summary:
        write_atomic(views.summary_path(repo), summary)
    return changing


def _messages(live: Live, names: list[str]) -> list[Command]:
    """To every client, since the user may be at work in another session."""
    if not names:
        return []
    text = f"git-paw: {', '.join(names)} {'is' if len(names) == 1 else 'are'} waiting for you"
    clients = (live.server.ask("list-clients", "-F", "#{client_name}") or "").splitlines()
    # tmux 3.2 cannot parse -c, and drops the whole batch. A lone client needs none.
    targets = [[]] if len(clients) == 1 else [["-c", client] for client in clients]
    return [["display-message", "-d", str(MESSAGE_MS), *target, text] for target in targets]
