"""Turning a pane's log into lines of text.

Agent CLIs draw by moving the cursor, so dropping the escape sequences would leave fragments.
This plays the log on a small model of a terminal instead.
"""

import re
import unicodedata
from itertools import groupby

from git_paw.agents.frames import Frames
from git_paw.text import printable

Cell = tuple[str, str]  # A character, and the sequences that colour it.

_BLANK: Cell = (" ", "")
_TOKEN = re.compile(
    r"(?P<text>[^\x00-\x1f\x7f]+)"
    r"|\x1b\[(?P<mark>[<=>?]?)(?P<numbers>[0-9;:]*)(?P<final>[ -/]*[@-~])"
    r"|\x1b[\]PX^_k][^\x07\x1b]*(?:\x07|\x1b\\)?"  # Titles, the clipboard, images.
    r"|\x1b[ -/]*[0-~]|[\x00-\x1f\x7f]"
)
_LARGEST = 2000


def play(log: bytes, *, colour: bool = False) -> list[str]:
    terminal = _Terminal(colour)
    for token in _TOKEN.finditer(log.decode(errors="replace")):
        if text := token["text"]:
            terminal.write(printable(text))
        elif token["final"]:
            terminal.sequence(token["mark"], token["numbers"], token["final"])
        else:
            terminal.control(token[0])
    terminal.clear()
    terminal.leave_full_screen()
    return terminal.lines


class _Row:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.wraps = False
        self._text: str | None = ""

    def put(self, start: int, end: int, cells: list[Cell]) -> None:
        self.cells += [_BLANK] * (start - len(self.cells))
        self.cells[start:end] = cells
        self._text = None

    def text(self) -> str:
        if self._text is None:
            runs = groupby(self.cells, lambda cell: cell[1])
            parts = [(style, "".join(cell[0] for cell in run)) for style, run in runs]
            self._text = "".join(f"{s}{t}\x1b[0m" if s and t.strip() else t for s, t in parts)
        return self._text if self.wraps else self._text.rstrip()


class _Terminal:
    def __init__(self, colour: bool) -> None:
        self.lines: list[str] = []
        self._colour, self._style = colour, ""
        self._rows = [_Row() for _ in range(24)]
        self._width, self._top, self._bottom = 80, 0, 23
        self._x = self._y = self._scrolled = 0
        self._saved = (0, 0)
        self._joining = False
        self._frames: Frames | None = None  # While a full-screen program draws.

    def write(self, text: str) -> None:
        characters = list(text) if text.isascii() else _columns(text)
        while characters:
            if self._x >= self._width:
                self._rows[self._y].wraps = True
                self._x = 0
                self._line_feed()
            room = self._width - self._x
            cells = [(character, self._style) for character in characters[:room]]
            self._rows[self._y].put(self._x, self._x + len(cells), cells)
            self._x += len(cells)
            del characters[:room]

    def control(self, code: str) -> None:
        if code in ("\n", "\x1bD"):
            self._line_feed()
        elif code in ("\r", "\b", "\t"):
            self._move({"\r": 0, "\b": self._x - 1, "\t": self._x // 8 * 8 + 8}[code], self._y)
        elif code == "\x1bM" and self._y == self._top:
            self._scroll(self._top, -1)
        elif code == "\x1bM":
            self._move(self._x, self._y - 1)
        elif code == "\x1b7":
            self._saved = (self._x, self._y)
        elif code == "\x1b8":
            self._move(*self._saved)
        elif code == "\x1bc":
            self.clear()
            self.leave_full_screen()
            self._style, self._top, self._bottom = "", 0, len(self._rows) - 1

    def sequence(self, mark: str, numbers: str, final: str) -> None:
        if final == "m":
            if self._colour and not mark:
                kept = "" if numbers.partition(";")[0] in ("", "0") else self._style
                added = f"\x1b[{numbers}m" if numbers.strip("0") else ""
                self._style = _latest(kept.replace(added, "") + added)
        elif mark == "?" and numbers in ("1049", "1047", "47") and final in ("h", "l"):
            self.clear()
            self.leave_full_screen()
            self._frames = Frames() if final == "h" else None
        elif mark == "?" and numbers + final in ("25h", "2026l"):  # How a frame ends.
            self._take_frame()
        elif not mark:
            values = [min(int(each[:6] or 0), _LARGEST) for each in re.split("[;:]", numbers)]
            self._edit(final, *[*values, 0, 0][:3])

    def clear(self) -> None:
        """What was on the screen is kept."""
        if self._frames:
            self._take_frame()
        else:
            used = max((y + 1 for y, row in enumerate(self._rows) if row.text()), default=0)
            for row in self._rows[:used]:
                self._keep(row)
        self._rows = [_Row() for _ in self._rows]

    def leave_full_screen(self) -> None:
        self.lines += self._frames.lines() if self._frames else []
        self._frames, self._x, self._y = None, 0, 0

    def _edit(self, final: str, first: int, second: int, third: int) -> None:
        x, y, row, step = self._x, self._y, self._rows[self._y], first or 1
        moves = {
            "A": (x, y - step),
            "B": (x, y + step),
            "C": (x + step, y),
            "D": (x - step, y),
            "E": (0, y + step),
            "F": (0, y - step),
            "G": (step - 1, y),
            "d": (x, step - 1),
            **dict.fromkeys("Hf", (second - 1, step - 1)),
        }
        if (final, first, second) == ("H", 0, 0):  # How a frame begins.
            self._take_frame()
        if final in moves:
            self._move(*moves[final])
        elif final == "J" and (first == 2 or (first, x, y) == (0, 0, 0)):
            self.clear()
        elif final in ("J", "K") and first < 3:
            start, end = ((x, _LARGEST), (0, x + 1), (0, _LARGEST))[first]
            row.put(start, end, [_BLANK] * end if first == 1 else [])
            row.wraps = False
            others = range(y) if first else range(y + 1, len(self._rows))
            for other in others if final == "J" else ():
                self._rows[other] = _Row()
        elif final in ("X", "P", "@"):
            row.put(x, x if final == "@" else x + step, [] if final == "P" else [_BLANK] * step)
        elif final in ("S", "T", "M", "L"):
            self._scroll(self._top if final in "ST" else y, step if final in "SM" else -step)
        elif final == "r":
            self._bottom = min(second or _LARGEST, len(self._rows)) - 1
            self._top = min(step - 1, self._bottom)
            self._move(0, 0)
        elif final == "t" and first == 8 and second and third:
            self._resize(second, third)

    def _resize(self, height: int, width: int) -> None:
        self._take_frame()
        while self._y >= height:
            self._keep(self._rows.pop(0))
            self._y -= 1
        self._rows = [*self._rows, *(_Row() for _ in range(height))][:height]
        self._width, self._top, self._bottom = width, 0, height - 1

    def _move(self, x: int, y: int) -> None:
        self._x = max(0, min(x, self._width - 1))
        self._y = max(0, min(y, len(self._rows) - 1))

    def _line_feed(self) -> None:
        if self._y == self._bottom:
            self._scroll(self._top, 1)
        elif self._y < len(self._rows) - 1:
            self._y += 1

    def _scroll(self, top: int, count: int) -> None:
        """Up by `count`, or down if it is negative."""
        self._scrolled += abs(count)
        if self._scrolled > (self._bottom - top) // 2:
            self._take_frame()
        for _ in range(min(abs(count), self._bottom - top + 1)):
            gone = self._rows.pop(top if count > 0 else self._bottom)
            self._rows.insert(self._bottom if count > 0 else top, _Row())
            if count > 0 and top == 0:
                self._keep(gone)

    def _keep(self, row: _Row) -> None:
        if not self._frames:
            self.lines.append((self.lines.pop() if self._joining else "") + row.text())
            self._joining = row.wraps

    def _take_frame(self) -> None:
        self._scrolled = 0
        if self._frames:
            self._frames.add([row.text().rstrip() for row in self._rows])


def _columns(text: str) -> list[str]:
    """A wide character takes two columns, and a combining one none."""
    columns: list[str] = []
    for character in text:
        if columns and unicodedata.category(character) in ("Mn", "Me", "Cf"):
            columns[-1] += character
        else:
            columns += [character, ""][: 1 + (unicodedata.east_asian_width(character) in "WF")]
    return columns


def _latest(style: str) -> str:
    """Some programs never reset, so only the last few changes of colour are kept."""
    return style[style.find("\x1b", max(len(style) - 80, 0)) :] if len(style) > 80 else style
