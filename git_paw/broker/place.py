"""Where the messages are kept. Apart from the database, so that `start` need not load SQLite."""

import os
from pathlib import Path

NAME = "messages.db"
TOO_DEEP = (
    "the repository's path is too long for SQLite, so messages will not work",
    "Move the repository to a path of under 470 bytes. Everything else works here.",
)
# SQLite takes 512 bytes, with every link resolved, and the draft's journal has the longest name.
_MOST_BYTES = 512 - len(f"/{NAME}.new-journal")


def is_too_deep(folder: Path) -> bool:
    return len(os.fsencode(folder)) > _MOST_BYTES
