"""Text from users, agents and servers, made safe to show."""

import re
from collections.abc import Iterator

# Control characters, the marks that reorder text, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would act on. Newlines and tabs stay."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """`printable`, for a table cell or a title."""
    return re.sub(r"[\n\t]+", " ", printable(text))


def patch_lines(patch: str) -> Iterator[tuple[str, str]]:
    """Each line, with `header` or else its first character."""
    in_header = False
    for line in patch.replace("\r\n", "\n").split("\n")[:-1]:
        in_header = line.startswith("diff ") or (in_header and not line.startswith("@@"))
        yield line, "header" if in_header else line[:1]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listing(items: list[str], most: int = 10) -> str:
    """One indented item a line, cut after `most`."""
    lines = [f"  {one_line(item)}" for item in items[:most]]
    if len(items) > most:
        lines.append(f"  and {len(items) - most} more")
    return "\n".join(lines)


def duration(seconds: float) -> str:
    """In the largest unit that fits."""
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return count(round(seconds / length), unit)
    return count(max(round(seconds), 0), "second")


def size(number: int) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if number >= length:
            return f"{number / length:.1f} {unit}"
    return f"{number} B"
