"""The SQLite file that holds a session's messages. Any process may open it."""

import contextlib
import fcntl
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from git_paw.broker.place import NAME, TOO_DEEP, is_too_deep
from git_paw.errors import PawError
from git_paw.files import exists, write_atomic

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE messages (
    seq INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    total INTEGER NOT NULL,  -- The bytes of all messages up to this one.
    boxes TEXT NOT NULL,     -- Who gets it: each box between spaces.
    body BLOB NOT NULL
);
CREATE TABLE boxes (
    box TEXT PRIMARY KEY,
    seen REAL,               -- When its owner last published.
    status TEXT,
    note TEXT,
    status_seq INTEGER,
    intent_seq INTEGER,
    question TEXT,           -- Until it is answered.
    called INTEGER NOT NULL DEFAULT 0,  -- The last message that its owner should act on,
    told INTEGER NOT NULL DEFAULT 0,    -- the last that it was told of,
    read INTEGER NOT NULL DEFAULT 0     -- and the last that it has read.
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
PRAGMA journal_mode = WAL;
"""


class Unavailable(PawError):
    pass


class Database:
    """One thread's connection, opened when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._connection: sqlite3.Connection | None = None

    @contextlib.contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        if self._connection is None and is_too_deep(self.path.parent):
            raise Unavailable(*TOO_DEEP)
        try:
            if not exists(self.path):  # Not made yet, or moved away.
                self.close()
                _create(self.path)
            self._connection = self._connection or _connect(self.path)
            with self._connection as connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
        except (sqlite3.Error, OSError) as error:
            self.close()
            remedy = "Check that it can be written. In a sandbox, use git-paw's MCP tools instead."
            if type(error) is sqlite3.DatabaseError:
                remedy = "It is damaged. Move it away, and the session goes on without old mail."
            raise Unavailable(f"cannot use {self.path}: {error}", remedy) from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def erase(folder: Path) -> None:
    for path in folder.glob(f"{NAME}*"):
        path.unlink(missing_ok=True)


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.as_uri()}?mode=rw"
    connection = sqlite3.connect(address, timeout=10, isolation_level=None, uri=True)
    if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
        connection.close()
        raise Unavailable(f"{path} was written by a newer git-paw", "Upgrade git-paw.")
    # A commit outlives any process, and waits for no disk.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA journal_size_limit = 8388608")
    return connection


def _create(path: Path) -> None:
    """Whole or absent, and made once however many processes want it."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if exists(path):
            return
        for suffix in ("-wal", "-shm", ".new-journal"):  # Left by an earlier file.
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        draft = Path(f"{path}.new")
        write_atomic(draft, b"")
        with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript(_SCHEMA)
        draft.replace(path)
    finally:
        os.close(folder)
