"""One text from the frames of a full-screen program, which keeps no lines above its screen."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

# Fewer lines than this that vanish in place were a spinner, a clock or a half-typed word.
_PASSAGE = 3


@dataclass
class _Line:
    text: str
    row: int
    spaced: bool  # A blank line goes before it.
    above: list[str] = field(default_factory=list)  # What stood there, and has left the screen.

    def whole(self) -> list[str]:
        return [*self.above, *([""] if self.spaced else []), self.text]


class Frames:
    def __init__(self) -> None:
        self._shown: list[_Line] = []
        self._rest: list[str] = []  # What left the screen with nothing below it.

    def add(self, rows: list[str]) -> None:
        old = self._shown
        new = [
            _Line(text, row, row > 0 and not rows[row - 1]) for row, text in enumerate(rows) if text
        ]
        if not new:
            return
        matcher = SequenceMatcher(None, [a.text for a in old], [b.text for b in new], False)
        gone: list[str] = []
        for change, start, end, new_start, new_end in matcher.get_opcodes():
            if change == "equal":
                for before, after in zip(old[start:end], new[new_start:new_end], strict=True):
                    after.above = before.above
            else:
                scrolled = end < len(old) and new[new_end].row < old[end].row
                arrived = {line.row: _words(line.text) for line in new[new_start:new_end]}
                lost = [line for line in old[start:end] if not _lives_on(line, arrived)]
                keep = scrolled or len(lost) >= _PASSAGE
                for line in old[start:end]:
                    gone += line.whole() if keep and line in lost else line.above
                if arrived and end < len(old):  # What has left is older than what arrives.
                    gone, old[end].above = gone + old[end].above, []
            if gone and new_start < len(new) and change != "delete":
                new[new_start].above = gone + new[new_start].above
                gone = []
        self._shown = new
        self._rest += gone

    def lines(self) -> list[str]:
        return [*line.whole() for line in self._shown] + self._rest


def _lives_on(line: _Line, arrived: dict[int, str]) -> bool:
    """Whether it has only grown, or changed its colours or ornaments."""
    words = _words(line.text)
    return bool(words) and arrived.get(line.row, "").startswith(words)


def _words(text: str) -> str:
    return re.sub(r"\x1b\[[\d;:]*m|\W", "", text)
