"""The one renderer: results on stdout as text or JSON, progress and errors on stderr."""

import io
import json
import logging
import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

import msgspec

from git_paw.text import one_line, printable

Colour = Literal["bold", "dim", "red", "green", "yellow", "cyan"]
_CODES: dict[Colour, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


class Styled(NamedTuple):
    text: str
    colour: Colour | None = None


Span = str | Styled
Line = Span | list[Span]


def set_up(logger: logging.Logger) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Progress())


def result(as_json: bool, document: object, lines: Sequence[Line]) -> None:
    if as_json:
        print(json.dumps(msgspec.to_builtins(document, enc_hook=str), indent=2), flush=True)
    else:
        show(lines)


def exact(text: str, lines: Iterable[Line]) -> None:
    """`text` byte for byte to a pipe or a file, and `lines` to a terminal."""
    if sys.stdout.isatty():
        show(lines)
    else:
        sys.stdout.buffer.write(os.fsencode(text))
        sys.stdout.flush()


def show(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    """Nothing in the text reaches the terminal as an escape sequence."""
    stream = stream or sys.stdout
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    coloured = coloured and os.environ.get("TERM") != "dumb"
    for line in lines:
        for span in line if isinstance(line, list) else [line]:
            text, colour = _styled(span)
            text = printable(text)
            stream.write(f"\x1b[{_CODES[colour]}m{text}\x1b[0m" if colour and coloured else text)
        stream.write("\n")
    stream.flush()


def error(cause: str, remedy: str = "") -> None:
    advice = [f"  {line}" for line in remedy.splitlines()]
    show([[Styled("error: ", "red"), cause], *advice], sys.stderr)


def table(header: Sequence[str], rows: Sequence[Sequence[Span]]) -> list[Line]:
    """Columns as wide as their cells. With no `header` there is no heading."""
    heading = [[Styled(title, "dim") for title in header]] if header else []
    cells = [
        [Styled(one_line(text), colour) for text, colour in map(_styled, row)]
        for row in (*heading, *rows)
    ]
    widths = [max(_width(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    lines: list[Line] = []
    for row in cells:
        while row and not row[-1].text:
            row.pop()
        line: list[Span] = []
        for cell, width in zip(row, widths, strict=False):
            line += [cell, " " * (width - _width(cell.text) + 2)]
        lines.append(line[:-1])
    return lines


def width(line: Line) -> int:
    return sum(_width(_styled(span).text) for span in (line if isinstance(line, list) else [line]))


def cut(text: str, columns: int) -> str:
    if _width(text) <= columns:
        return text
    text = text[:columns]
    while text and _width(text) >= columns:
        text = text[:-1]
    return f"{text}…"


def near(path: str | Path) -> str:
    """A path as the user would type it from here."""
    try:
        return min(os.path.relpath(path), str(path), key=len)
    except FileNotFoundError:  # We stand in a folder that was just removed.
        return str(path)


def _styled(span: Span) -> Styled:
    return Styled(span) if isinstance(span, str) else span


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = [Styled("warning: ", "yellow")] if record.levelno >= logging.WARNING else []
        show([[*warning, record.getMessage().replace("\n", "\n  ")]], sys.stderr)
