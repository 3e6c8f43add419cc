"""Opening a session's panes in tmux, and taking the user there."""

import os
import shutil
from collections import Counter

from git_paw import process
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session.state import names
from git_paw.session.state.live import Live, look
from git_paw.session.state.record import DASHBOARD, SUPERVISOR, Session
from git_paw.tmux.labels import label_commands
from git_paw.tmux.layout import Builder, NewSession, sizes_manually, sizing
from git_paw.tmux.server import Command, Server, default_socket, enclosing

# Room for four readable panes, until a client attaches with its own size.
_DETACHED_SIZE = (200, 50)


def open_panes(
    repo: Repo, config: Config, session: Session, live: Live, commands: dict[str, Command]
) -> Live:
    """Give each name its command: in its dead pane if it has one, else in a new pane."""
    per_window, todo, said = config.layout.panes_per_window, commands, ""
    # Each retry answers a race: a server on its way out, a name just taken, a window too small.
    for _ in range(4):
        builder = _build(repo, config, session, live, todo, per_window)
        # Only without -S does tmux make the default socket's folder.
        server = Server() if session.socket == default_socket() else live.server
        # While this is manual, a new window crashes tmux 3.3 with all the user's sessions.
        suspect = bool(said) or any(pane.sizing == "manual" for pane in live.listing)
        manual = suspect and sizes_manually(server)
        batch = [*[sizing("latest")] * manual, *builder.commands]
        try:
            result = server.batch(batch, start_in=repo.root, check=False)
        finally:
            server.each([sizing("manual")] * manual)
        before, live = live, look(session)
        opened = [pane for name, pane in live.panes.items() if name not in before.panes]
        if opened and not live.session_id:  # A hook renamed it before it was tagged.
            live.server.each(_new_session(config, session).claim(opened[0].session_id))
            live = look(session)
        todo = {name: command for name, command in todo.items() if name not in live.panes}
        if not todo:
            labels = {agent.id: agent.branch for agent in session.agents}
            labels |= {name: name.lstrip(".") for name in live.panes if name not in labels}
            last = label_commands(list(live.panes.values()), labels)
            if DASHBOARD in commands:
                pane = live.panes[DASHBOARD]
                last.append(["set-option", "-p", "-t", pane.id, "remain-on-exit", "off"])
                last.append(["select-layout", "-t", pane.window_id, "even-horizontal"])
            live.server.each(last)
            return live
        said = (result.err or result.out).strip()
        if "no space" in said:
            per_window = 1
    raise PawError(
        f"tmux did not open a pane for {', '.join(todo)}" + (f": {said}" if said else ""),
        "`git paw doctor` checks tmux and its settings.",
    )


def attach(live: Live) -> None:
    """Switch this tmux client to the session, or become one."""
    target = live.session_id or next(iter(live.panes.values())).id
    if not _is_inside(live):
        process.become(live.server.argv("attach-session", "-t", target))
    _switch(live, target)


def show_pane(session: Session, name: str) -> bool:
    """Give a pane the focus. False if the user is outside its tmux, and has yet to attach."""
    live = look(session)
    if name not in live.panes:
        raise PawError(f"{name} is stopped, so it has no pane", "`git paw start` brings it back.")
    target = live.panes[name].id
    live.server.batch([["select-window", "-t", target], ["select-pane", "-t", target]])
    if inside := _is_inside(live):
        _switch(live, target)
    return inside


def _is_inside(live: Live) -> bool:
    inside = enclosing()
    return bool(inside and os.path.realpath(inside) == os.path.realpath(live.server.socket or ""))


def _switch(live: Live, target: str) -> None:
    # With no client on our pane, tmux would pick somebody else's to switch.
    if any(pane.id == os.environ.get("TMUX_PANE") and pane.attached for pane in live.listing):
        live.server.ask("switch-client", "-t", target)


def _new_session(config: Config, session: Session) -> NewSession:
    size = shutil.get_terminal_size(_DETACHED_SIZE)
    return NewSession(session.name, session.uid, *size, config.mouse)


def _build(
    repo: Repo,
    config: Config,
    session: Session,
    live: Live,
    commands: dict[str, Command],
    per_window: int,
) -> Builder:
    if not live.session_id:
        taken = {pane.session_name for pane in live.listing}
        session.name = names.session_name(repo, taken.__contains__)
    builder = Builder(live.session_id or _new_session(config, session))
    for name in commands.keys() & live.panes.keys():
        builder.respawn(live.panes[name].id, commands[name])
    new = {name: command for name, command in commands.items() if name not in live.panes}
    agents = {agent.id for agent in session.agents}
    # The supervisor has a window apart from the agents'.
    inside = [pane for pane in live.listing if pane.session_id == live.session_id]
    apart = {pane.window_id for pane in inside if pane.name in (SUPERVISOR, DASHBOARD)}
    builder.fill([new[name] for name in new if name not in agents], 2, dict.fromkeys(apart, 1))
    shared = {pane.window_id for pane in inside if pane.name in agents} - apart
    sizes = Counter(pane.window_id for pane in inside if pane.window_id in shared)
    room = {window: per_window - size for window, size in sizes.items()}
    builder.fill([new[name] for name in new if name in agents], per_window, room)
    return builder
