"""Reading what a pane shows, and putting text into it."""

import io
import os
import re
import termios
from typing import NamedTuple

from git_paw.tmux.panes import Pane
from git_paw.tmux.server import Command, Server

# A terminal in line mode drops the rest of a longer line: 1,024 bytes on macOS.
_LINE_PIECE = 240


class Keyboard(NamedTuple):
    """Everything goes as a paste, which unlike keys never reaches a synchronized neighbour."""

    server: Server
    pane: Pane

    def paste(self, text: str) -> None:
        # In copy mode tmux would leave out the brackets, and each newline would submit.
        commands: list[Command] = [["copy-mode", "-q", "-t", self.pane.id]]
        if reads_lines(self.pane):
            # Ctrl-D in the middle of a line hands over what is there, and adds nothing.
            text = re.sub(f"(.{{{_LINE_PIECE}}})(?=.)", "\\1\x04", text)
        self.server.batch([*commands, *self._commands(text, "-p")])

    def enter(self) -> None:
        self.server.batch(self._commands("\n"))

    def _commands(self, text: str, *flags: str) -> list[Command]:
        name = f"paw-{os.urandom(6).hex()}"
        return [
            ["set-buffer", "-b", name, "--", text],
            ["paste-buffer", "-d", *flags, "-b", name, "-t", self.pane.id],
        ]


def capture(server: Server, pane_id: str, history: int = 0, *, colour: bool = False) -> str:
    """The screen and `history` lines above it, less the blank space at the end."""
    flags = ["-p", "-J", *(["-e"] if colour else []), "-S", str(-min(history, 10**9))]
    text = server.ask("capture-pane", *flags, "-t", pane_id) or ""
    return "\n".join(line.rstrip() for line in text.split("\n")).rstrip()


def before_cursor(server: Server, pane_id: str) -> list[str]:
    """The rows of the screen down to the cursor's, which ends at the cursor."""
    where = ["display-message", "-p", "-t", pane_id, "#{cursor_x} #{cursor_y}"]
    answer = server.ask(*where, ";", "capture-pane", "-p", "-t", pane_id) or "0 0\n"
    cursor, *rows = answer.split("\n")
    x, y = map(int, cursor.split())
    return [*rows[:y], rows[y][:x]]


def reads_lines(pane: Pane) -> bool:
    """Whether the terminal is in line mode, as for `cat`. A full-screen program leaves it."""
    with _terminal(pane) as terminal:
        try:
            return bool(termios.tcgetattr(terminal)[3] & termios.ICANON)
        except termios.error as error:
            raise OSError(*error.args) from None


def ring(pane: Pane) -> None:
    """As if its program had rung, so tmux marks the window and obeys the user's bell options."""
    with _terminal(pane) as terminal:
        terminal.write(b"\a")


def _terminal(pane: Pane) -> io.FileIO:
    return io.FileIO(os.open(pane.tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK), "w")
