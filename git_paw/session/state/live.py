"""What tmux holds of a session right now."""

import os
from typing import Literal, NamedTuple

from git_paw.session.state.record import Session
from git_paw.tmux.panes import Pane, list_panes
from git_paw.tmux.server import Server
lazy from git_paw.agents.reaping import reopen_socket

# Every process of a session carries `UID:NAME` in this variable, and hands it to its children.
RUN_VARIABLE = "GIT_PAW_RUN"

Status = Literal["active", "paused", "stopped", "stale"]


class Live(NamedTuple):
    server: Server
    listing: list[Pane]  # Every pane of the server.
    panes: dict[str, Pane]  # Ours by name, wherever the user has moved them.
    session_id: str | None

    @property
    def running(self) -> bool:
        return bool(self.session_id or self.panes)

    def is_alive(self, name: str) -> bool:
        return name in self.panes and not self.panes[name].dead


def look(session: Session) -> Live:
    server = Server(session.socket)
    listing = list_panes(server) if session.socket else []
    if (
        session.socket
        and session.status != "stopped"
        and not os.path.exists(session.socket)
        and reopen_socket(session.socket, RUN_VARIABLE, run_mark(session, ""))
    ):
        listing = list_panes(server)
    panes = {pane.name: pane for pane in listing if pane.owner == session.uid and pane.name}
    tagged = (pane.session_id for pane in listing if pane.session_tag == session.uid)
    return Live(server, listing, panes, next(tagged, None))


def status_of(session: Session, live: Live) -> Status:
    if live.running:
        return "paused" if session.status == "paused" else "active"
    return "stopped" if session.status == "stopped" else "stale"


def run_mark(session: Session, name: str) -> str:
    return f"{session.uid}:{name}"


def note_panes(session: Session, live: Live) -> None:
    """Copy the panes' ids into the record, for the discovery file. We never act on them."""
    for agent in session.agents:
        pane = live.panes.get(agent.id)
        agent.pane_id, agent.pane_index = (pane.id, pane.position) if pane else (None, None)
