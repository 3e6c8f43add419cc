"""A message as the dashboard's log keeps it."""

from typing import NamedTuple

from git_paw.broker import messages
from git_paw.broker.store import Entry

KEPT = 300
_LENGTH = 2000


class Said(NamedTuple):
    when: int
    sender: str
    to: str | None
    kind: str
    words: str


def said(entry: Entry) -> Said:
    message = entry.read()
    kind, words = messages.gist(message)
    to = None if isinstance(message, messages.StatusMessage) else messages.addressee(message)
    words = words if len(words) <= _LENGTH else f"{words[:_LENGTH]}…"
    return Said(entry.timestamp_unix_secs, messages.sender(message), to, kind, words)
