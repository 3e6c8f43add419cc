"""The headings and check boxes of a Markdown file, less those in code blocks and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[([ xX\xa0]?)\](?!\()\s*(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


class Box(NamedTuple):
    open: bool
    title: str
    lines: list[str]  # Its own, and those indented below it.


class Section(NamedTuple):
    title: str
    boxes: list[Box]


def sections(text: str, level: int, title: str) -> list[Section]:
    """Each heading of this level that matches `title`, with the boxes down to the next one."""
    found: list[Section] = []
    section, box, depth = None, None, 0
    for line, literal in _lines(text):
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        item = None if literal else _BOX.match(line)
        if not literal and (heading := _HEADING.match(line)):
            box = None
            if len(heading[1]) <= level:
                wanted = len(heading[1]) == level and re.match(rf"\W*{title}", heading[2], re.I)
                section = Section(heading[2].strip(), []) if wanted else None
                found += [section] if section else []
        elif section and item and not (box and box.open and indent > depth + 1):
            box, depth = Box(item[1] not in ("x", "X"), item[2].strip(), [line]), indent
            section.boxes.append(box)
        elif box and (indent > depth or not line.strip()):
            box.lines.append(line)
        else:
            box = None
    return found


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is in a code block or a comment."""
    end = None
    for line in text.split("\n"):
        if end:
            end = None if re.search(end, line) else end
            yield line, True
            continue
        if fence := _FENCE.match(line):
            end = rf"^\s*{fence[1]}+\s*$"
        elif line.lstrip().startswith("<!--") and "-->" not in line:
            end = "-->"
        yield line, bool(end)
