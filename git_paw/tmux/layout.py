"""The commands that make a session and tile panes into its windows."""

from collections.abc import Iterable
from typing import NamedTuple

from git_paw.tmux.labels import REMAIN
from git_paw.tmux.panes import SESSION_TAG
from git_paw.tmux.server import Command, Server


class NewSession(NamedTuple):
    name: str
    tag: str
    columns: int
    rows: int
    mouse: bool

    def claim(self, target: str) -> list[Command]:
        options = {
            "destroy-unattached": "off",
            "default-size": f"{self.columns}x{self.rows}",
            SESSION_TAG: self.tag,
            "mouse": "on" if self.mouse else "off",
        }
        return [["set-option", "-t", target, *item] for item in options.items()]


class Builder:
    """Collects one batch. No command in it takes the focus from a user who is typing."""

    def __init__(self, session: str | NewSession) -> None:
        """`session` is the id of a live one, or one to create with the first pane."""
        self.commands: list[Command] = []
        self._new = None if isinstance(session, str) else session
        self._session = f"{session}:" if isinstance(session, str) else f"={session.name}:"

    def fill(self, panes: Iterable[Command], per_window: int, room: dict[str, int]) -> None:
        """A pane for each command: where `room` (by window id) has some, then in new windows."""
        places = [window for window, free in room.items() for _ in range(free)]
        for argv in panes:
            if places:
                self._split(places.pop(0), argv)
            else:
                places = [self._window(argv)] * (per_window - 1)

    def respawn(self, pane_id: str, argv: Command) -> None:
        self.commands.append(["respawn-pane", "-k", "-t", pane_id, "--", *argv])

    def _window(self, argv: Command) -> str:
        window = f"{self._session}{{end}}"
        if new := self._new:
            self._new = None
            size = ["-x", str(new.columns), "-y", str(new.rows)]
            # The one option that we set on the server: with it on, a detach would end every agent.
            self.commands.append(["set-option", "-s", "exit-unattached", "off"])
            self.commands.append(["new-session", "-d", "-s", new.name, *size, "--", *argv])
            self.commands += new.claim(self._session)
        else:
            self.commands.append(["new-window", "-d", "-a", "-t", window, "--", *argv])
        self._prepare(window)
        return window

    def _split(self, window: str, argv: Command) -> None:
        self._prepare(window)
        self.commands.append(
            ["split-window", "-d", "-h", "-t", f"{window}.{{bottom-right}}", "--", *argv]
        )
        self.commands.append(retile(window))

    def _prepare(self, window: str) -> None:
        # For the whole window until the new pane has an id: a CLI that exits at once stays visible.
        self.commands += [["set-option", "-wq", "-t", window, *item] for item in REMAIN.items()]


def sizes_manually(server: Server) -> bool:
    return server.ask("start-server", ";", "show-options", "-gwv", "window-size") == "manual\n"


def sizing(value: str) -> Command:
    return ["set-option", "-gw", "window-size", value]


def retile(window: str) -> Command:
    return ["select-layout", "-t", window, "tiled"]
