"""The system's notices of changed files, for chosen folders only."""

import ctypes
import errno
import os
import select
import struct
import sys
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

lazy from watchfiles._rust_notify import RustNotify

from git_paw.libc import checked, libc

# From <sys/inotify.h>: modify, attrib, moved from and to, create, delete; never a mere read.
_CHANGES = 0x2 | 0x4 | 0x40 | 0x80 | 0x100 | 0x200
_ONLY_REAL_FOLDERS = 0x1000000 | 0x2000000
_OVERFLOW, _DROPPED = 0x4000, 0x8000
_EVENT = struct.Struct("iIII")


class Event(NamedTuple):
    root: str
    path: str  # The root itself: notices were lost, so anything may have changed.


class Inotify:
    """Linux. watchfiles would watch inside ignored folders, and cannot add one to a live watch."""

    def __init__(self) -> None:
        self._descriptor = -1
        self._watches: dict[int, tuple[str, str]] = {}  # The root and the folder.

    def watch(self, root: str, folders: Iterable[str]) -> None:
        """Watch just these for `root`. If the system refuses one, it gets none, and OSError."""
        kept: set[int] = set()
        try:
            for folder in folders:
                if self._descriptor < 0:
                    self._descriptor = checked(libc.inotify_init1(os.O_CLOEXEC))
                mask = _CHANGES | _ONLY_REAL_FOLDERS
                number = libc.inotify_add_watch(self._descriptor, os.fsencode(folder), mask)
                if number >= 0 or ctypes.get_errno() in (errno.ENOSPC, errno.ENOMEM):
                    self._watches[checked(number)] = root, folder
                    kept.add(number)
        except OSError:
            kept.clear()
            raise
        finally:
            for number, (owner, _) in list(self._watches.items()):
                if owner == root and number not in kept:
                    libc.inotify_rm_watch(self._descriptor, number)
                    del self._watches[number]

    def wait(self, seconds: float) -> set[Event]:
        """Returns as soon as there is an event."""
        poll = select.poll()
        if self._descriptor >= 0:
            poll.register(self._descriptor, select.POLLIN)
        data = os.read(self._descriptor, 1 << 20) if poll.poll(seconds * 1000) else b""
        events: set[Event] = set()
        offset = 0
        while offset < len(data):
            number, mask, _, length = _EVENT.unpack_from(data, offset)
            offset += _EVENT.size + length
            name = os.fsdecode(data[offset - length : offset].rstrip(b"\0"))
            if mask & _OVERFLOW:
                events.update(Event(root, root) for root, _ in self._watches.values())
            elif number in self._watches:
                root, folder = self._watches[number]
                events.add(Event(root, os.path.join(folder, name) if name else folder))
                if mask & _DROPPED:
                    del self._watches[number]
        return events

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)


class Trees:
    """macOS, where one watch covers a whole tree. Events in other folders are dropped."""

    def __init__(self) -> None:
        self._folders: dict[str, set[str]] = {}
        self._stream: Any = None

    def watch(self, root: str, folders: Iterable[str]) -> None:
        before = set(self._folders)
        self._folders[root] = set(folders)
        if not self._folders[root]:
            del self._folders[root]
        if before != set(self._folders):
            self.close()
            if roots := [each for each in self._folders if os.path.isdir(each)]:
                self._stream = RustNotify(roots, False, False, 0, True, True)

    def wait(self, seconds: float) -> set[Event]:
        if self._stream is None:
            time.sleep(seconds)
            return set()
        milliseconds = max(round(seconds * 1000), 1)
        changes = self._stream.watch(1, min(milliseconds, 50), milliseconds, None)
        return {
            Event(root, path)
            for _, path in (() if isinstance(changes, str) else changes)
            for root, folders in self._folders.items()
            if os.path.dirname(path) in folders
        }

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None


def notifier() -> Inotify | Trees:
    return Inotify() if sys.platform == "linux" else Trees()
