"""The messages in their one order, and what each reader has said and read."""

import sqlite3
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec import Raw, Struct

from git_paw.broker import messages
from git_paw.broker.database import Database
from git_paw.broker.messages import AnswerMessage, IntentMessage, Message, QuestionMessage
from git_paw.files import exists

MAX_BYTES = 64 * 2**20
PAGE_BYTES = 4 * 2**20
_TRIM_BYTES = 2**20
_ROW_BYTES = 64
_NOTE_LENGTH = 2000


class Member(NamedTuple):
    agent_id: str
    cli: str | None  # None: not a coding agent.
    box: str  # Unlike the id, never used again after this member.


class Entry(Struct):
    seq: int
    timestamp_unix_secs: int
    message: Raw  # As it was published.

    def read(self) -> Message:
        message: Message = msgspec.json.decode(self.message, type=Message)
        return message


class Page(Struct):
    entries: list[Entry]
    last_seq: int  # The next `since`.
    more: bool
    first_seq: int  # The oldest that is still kept.


class Box(NamedTuple):
    """A row of the table `boxes`."""

    seen: float | None = None
    status: str | None = None
    note: str | None = None
    status_seq: int = 0
    intent_seq: int | None = None
    question: str | None = None
    called: int = 0
    told: int = 0
    read: int = 0


def box_of(name: str, members: Sequence[Member]) -> str:
    """A name that the session does not know has a box too, for tools that talk to the broker."""
    return next((each.box for each in members if each.agent_id == name), None) or (
        f"?{name.encode(errors='replace').hex()}"
    )


class Store(Database):
    def append(self, body: bytes, members: Sequence[Member]) -> tuple[Entry, list[str]]:
        """Check and store a message. Returns it, and the boxes that get it."""
        message, body = messages.parse(body)
        sender, addressee = messages.sender(message), messages.addressee(message)
        known = {member.agent_id: member.box for member in members}
        boxes = [box_of(addressee, members)] if addressee else []
        if messages.is_news(message):
            boxes = [box for name, box in known.items() if name != sender]
        listed = f" {' '.join(boxes)} "
        with self.transaction(write=True) as db:
            seq, before = _head(db)
            seq, total = seq + 1, before + len(body) + len(listed) + _ROW_BYTES
            entry = Entry(seq, int(time.time()), Raw(body))
            row = (seq, entry.timestamp_unix_secs, total, listed, body)
            db.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?)", row)
            if sender in known:
                _set(db, known[sender], **_said(message, seq))
            if addressee in known and addressee != sender:
                _set(db, boxes[0], called=seq)
                in_charge = (member.agent_id for member in members if not member.cli)
                if isinstance(message, AnswerMessage) and sender in in_charge:
                    _set(db, boxes[0], question=None)
            if total // _TRIM_BYTES != before // _TRIM_BYTES:
                _trim(db, total, list(known.values()))
        return entry, boxes

    def page(self, since: int, boxes: Sequence[str] = ()) -> Page:
        """What came after `since`: for these boxes, or everything."""
        if not exists(self.path):
            return Page([], 0, False, 1)
        with self.transaction() as db:
            return _page(db, since, boxes)

    def mark(self, box: str, column: Literal["told", "read"], seq: int) -> None:
        with self.transaction(write=True) as db:
            known = db.execute(f"SELECT {column} FROM boxes WHERE box = ?", (box,)).fetchone()
            _set(db, box, **{column: max(seq, known[0] if known else 0)})

    def entry(self, seq: int) -> Entry | None:
        with self.transaction() as db:
            row = db.execute("SELECT time, body FROM messages WHERE seq = ?", (seq,)).fetchone()
        return Entry(seq, row[0], Raw(row[1])) if row else None

    def head(self) -> int:
        if not exists(self.path):
            return 0
        with self.transaction() as db:
            return _head(db)[0]

    def boxes(self, members: Sequence[Member]) -> dict[str, Box]:
        """By agent id."""
        found = {}
        if exists(self.path):
            with self.transaction() as db:
                found = {row[0]: Box(*row[1:]) for row in db.execute("SELECT * FROM boxes")}
        return {member.agent_id: found.get(member.box, Box()) for member in members}


def _head(db: sqlite3.Connection) -> tuple[int, int]:
    row = db.execute("SELECT seq, total FROM messages ORDER BY seq DESC LIMIT 1").fetchone()
    return row or (0, 0)


def _page(db: sqlite3.Connection, since: int, boxes: Sequence[str]) -> Page:
    first = db.execute("SELECT min(seq) FROM messages").fetchone()[0] or 1
    wanted = " OR ".join(["instr(boxes, ?)"] * len(boxes)) or "1"
    rows = db.execute(
        f"SELECT seq, time, body FROM messages WHERE seq > ? AND ({wanted}) ORDER BY seq",
        (since, *(f" {box} " for box in boxes)),
    )
    entries: list[Entry] = []
    size = 0
    for seq, when, body in rows:
        if size >= PAGE_BYTES:
            rows.close()
            return Page(entries, entries[-1].seq, True, first)
        entries.append(Entry(seq, when, Raw(body)))
        size += len(body) + _ROW_BYTES
    return Page(entries, _head(db)[0], False, first)


def _said(message: Message, seq: int) -> dict[str, object]:
    """What a message changes in its sender's row."""
    columns: dict[str, object] = {"seen": time.time()}
    if isinstance(message, IntentMessage):
        columns["intent_seq"] = seq
    elif isinstance(message, QuestionMessage):
        columns["question"] = message.payload.question[:_NOTE_LENGTH]
    elif standing := messages.standing(message):
        status, note = standing
        columns |= {"status": status, "note": note and note[:_NOTE_LENGTH], "status_seq": seq}
        if status == "done":
            columns |= {"intent_seq": None, "question": None}
    return columns


def _set(db: sqlite3.Connection, box: str, **columns: object) -> None:
    changes = ", ".join(f"{name} = excluded.{name}" for name in columns)
    db.execute(
        f"INSERT INTO boxes (box, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
        f" ON CONFLICT (box) DO UPDATE SET {changes}",
        (box, *columns.values()),
    )


def _trim(db: sqlite3.Connection, total: int, boxes: list[str]) -> None:
    """Drop the oldest messages past the limit, and the rows of members who have left."""
    oldest = "SELECT seq FROM messages WHERE total > ? ORDER BY seq LIMIT 1"
    db.execute(f"DELETE FROM messages WHERE seq < ({oldest})", (total - MAX_BYTES,))
    if boxes:
        db.execute(f"DELETE FROM boxes WHERE box NOT IN ({', '.join('?' * len(boxes))})", boxes)
