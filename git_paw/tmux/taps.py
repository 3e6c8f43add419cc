"""Having tmux tell of a pane's doings, so that nobody need keep asking."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from git_paw.tmux.server import Command, literal, quote

# The launcher puts in its own pane's id. With no target, tmux would take the active pane.
_OWN = ("-t", "{pane}")
# Without spinners, which change many times a second, and without anything that a shell acts on.
_WORDS = "#{s/ +/ /:#{s/^ +//:#{s/[^A-Za-z0-9 ✳◐-]//:pane_title}}}"


def note_titles(file: Path) -> list[Command]:
    """For a launcher's pane: add a line to `file` whenever the words of its title change."""
    changed = f"#{{!=:#{{@paw-title}},{_WORDS}}}"
    note = _line(["set-option", "-pF", "@paw-title", _WORDS], _append(file, "#{@paw-title}"))
    return [
        ["select-pane", *_OWN, "-T", ""],  # A pane that is launched again keeps its last title.
        ["set-option", "-pu", *_OWN, "@paw-title"],
        ["set-hook", "-p", *_OWN, "pane-title-changed", _line(["if-shell", "-F", changed, note])],
    ]


def note_exit(pane_id: str, file: Path) -> Command:
    return ["set-hook", "-p", "-t", pane_id, "pane-died", _line(_append(file, "exited"))]


def pipe_output(argv: Sequence[str]) -> Command:
    """For a launcher's pane. `argv` gets the pane's terminal as one more argument."""
    # tmux expands dates here as well as formats.
    return [
        "pipe-pane",
        *_OWN,
        f"exec {literal(shlex.join(argv)).replace('%', '%%')} #{{pane_tty}}",
    ]


def as_arguments(commands: Sequence[Command]) -> list[str]:
    return [word for command in commands for word in (";", *command)][1:]


def _append(file: Path, words: str) -> Command:
    # A failure or any output would be shown over the pane.
    target = literal(shlex.quote(str(file)))
    return ["run-shell", "-b", f"(echo '{words}' >> {target}) 2> /dev/null || true"]


def _line(*commands: Command) -> str:
    return " ; ".join(" ".join(map(quote, command)) for command in commands)
