"""A fresh listing of a server's panes. Ids are only ever taken from one of these."""

import os
import re
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.tmux.server import Server

SESSION_TAG = "@paw-session"

_FIELDS = (
    *("socket_path", "pid", "session_id", "session_name", SESSION_TAG, "session_attached"),
    *("window_id", "window_name", "pane_id", "pane_index", "pane_pid", "pane_start_command"),
    *("pane_dead", "pane_dead_status", "pane_dead_signal", "pane_title", "pane_tty"),
    *("window-size", "@paw-label", "@paw-state", "@paw-window"),
)


class Pane(NamedTuple):
    socket: str
    server_pid: int
    session_id: str
    session_name: str
    session_tag: str
    attached: bool
    window_id: str
    window_name: str
    id: str
    position: int
    pid: int
    owner: str | None  # With `name`, from the pane's tag.
    name: str | None
    dead: bool
    exit_code: int | None
    title: str
    tty: str
    sizing: str
    label: str
    shown_state: str
    window_label: str  # The name that we last gave its window.


def tag(owner: str, name: str) -> str:
    """The last argument of a pane's command. Unlike an option, it is there from the start."""
    return f"paw:{owner}:{name}"


def list_panes(server: Server) -> list[Pane]:
    panes = _list(server)
    if any(pane.owner and pane.dead and pane.exit_code is None for pane in panes):
        # Built with utempter, tmux misses some exits until another child of its own ends.
        return _list(server, "run-shell", "true", ";")
    return panes


def _list(server: Server, *first: str) -> list[Pane]:
    # Titles and commands can hold any separator but one that nobody could know.
    gap = f"<{os.urandom(4).hex()}>"
    template = "".join(f"#{{{name}}}{gap}" for name in _FIELDS) + "."
    listed = server.ask(*first, "list-panes", "-a", "-F", template)
    if listed is None:
        return []
    try:
        *rows, rest = listed.split(f"{gap}.\n")
        if rest or not rows:
            raise ValueError(rest)
        return [_parse(dict(zip(_FIELDS, row.split(gap), strict=True))) for row in rows]
    except ValueError:
        raise PawError(
            f"cannot read tmux's list of panes: {listed[:200]!r}",
            "Check that `tmux` on PATH is tmux itself, with `git paw doctor`.",
        ) from None


def _parse(row: dict[str, str]) -> Pane:
    tagged = re.search(r" paw:(\w+):([\w.-]+)$", row["pane_start_command"])
    status, signal = row["pane_dead_status"], row["pane_dead_signal"]
    return Pane(
        socket=row["socket_path"],
        server_pid=int(row["pid"]),
        session_id=row["session_id"],
        session_name=row["session_name"],
        session_tag=row[SESSION_TAG],
        attached=row["session_attached"] != "0",
        window_id=row["window_id"],
        window_name=row["window_name"],
        id=row["pane_id"],
        position=int(row["pane_index"]),
        pid=int(row["pane_pid"]),
        owner=tagged[1] if tagged else None,
        name=tagged[2] if tagged else None,
        dead=row["pane_dead"] == "1",
        exit_code=int(status) if status else 128 + int(signal) if signal.isdigit() else None,
        title=row["pane_title"],
        tty=row["pane_tty"],
        sizing=row["window-size"],
        label=row["@paw-label"],
        shown_state=row["@paw-state"],
        window_label=row["@paw-window"],
    )
