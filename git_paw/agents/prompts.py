"""Getting text to an agent whole and as text, and its first prompt exactly once."""

import logging
import os
import re
from pathlib import Path

from git_paw.agents import signals
from git_paw.files import exists, is_dir, private_dir, read_optional, write_atomic
from git_paw.text import printable

log = logging.getLogger(__name__)

# The mark, in the agent's folder, that the first prompt has been handed over.
GIVEN = "prompted"
# Linux refuses an argument of 128 KiB, and a flag may share it.
MAX_BYTES = 127 * 1024
# Alone, each of these ends a CLI.
_FAREWELLS = ("exit", "quit", ":q", ":q!", ":wq", ":wq!")


def path(folder: Path) -> Path:
    return folder / "prompt.md"


def keep(folder: Path, prompt: str) -> None:
    write_atomic(path(private_dir(folder)), os.fsencode(prompt))


def owed(folder: Path) -> str | None:
    """The first prompt, until it has been handed over."""
    data = None if exists(folder / GIVEN) else read_optional(path(folder))
    return os.fsdecode(data) if data else None


def settle(folder: Path, *, conversed: bool, home: Path | None) -> None:
    """Take back a prompt that the last launch held unread, as behind a question about trust."""
    about = signals.launched(folder)
    if not (about.prompted and about.speaks and exists(folder / GIVEN)):
        return
    if conversed or signals.count_busy(folder, about):
        return
    # Silence proves it only for a CLI that runs here, and so would have been heard.
    if signals.history(folder, about) or (home and is_dir(home)):
        (folder / GIVEN).unlink()
    elif exists(path(folder)):
        log.warning(
            "%s never showed that it took its first prompt, which is not sent twice.\n"
            "It is kept in %s",
            folder.name,
            path(folder),
        )


def fits_argument(text: str) -> bool:
    return len(os.fsencode(text)) <= MAX_BYTES and not re.search("[\0\ud800-\udfff]", text)


def fits_paste(text: str) -> bool:
    """A control character in a paste would be a key press."""
    return fits_argument(text) and printable(text) == text.replace("\r\n", "\n")


def pointer(file: Path) -> str:
    return f"Your instructions are in the file {file} - read all of it, then follow them."


def has_draft(rows: list[str], input_mark: str) -> bool:
    """Whether `rows`, which end at the cursor, end in an input box with text in it."""
    for number in reversed(range(len(rows))):
        if rows[number].startswith(input_mark):
            return bool("".join(rows[number:]).removeprefix(input_mark).strip())
        if rows[number][: len(input_mark) + 1].strip():  # The box's further lines are indented.
            break
    return False


def as_message(text: str, command_marks: str) -> str:
    """`text` so that the CLI gives it to the model. To most, a leading `!` means the shell."""
    bare = text.strip()
    if command_marks and (bare.startswith(tuple(command_marks)) or bare.lower() in _FAREWELLS):
        return f"Message: {text}"
    return text


def closed(text: str, command_marks: str) -> str:
    """`text` so that Enter submits it. It would complete a last `@file`, or continue a `\\`."""
    if not command_marks or text.startswith(tuple(command_marks)):
        return text
    last_word = re.split(r"\s", text)[-1]
    return f"{text} " if re.search(r"^[$:/#]|@|\\$", last_word) else text
