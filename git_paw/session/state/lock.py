"""One command at a time changes a repository's session. The lock dies with its holder."""

import contextlib
import fcntl
import logging
import os
from collections.abc import Iterator
from pathlib import Path

lazy import psutil

from git_paw import process
from git_paw.errors import PawError
from git_paw.files import private_dir, read_optional
from git_paw.git.repo import Repo
lazy from git_paw.agents.reaping import alive

log = logging.getLogger(__name__)


class Busy(PawError):
    pass


@contextlib.contextmanager
def locked(repo: Repo, *, wait: bool = True) -> Iterator[None]:
    path = private_dir(repo.state_dir) / "lock"
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        if not _take(descriptor, fcntl.LOCK_EX):
            if not wait:
                raise Busy("another git-paw command is at work")
            if not process.wait_until(lambda: _take(descriptor, fcntl.LOCK_EX), 1):
                log.info("Waiting for another git-paw command to finish")
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        _end_orphans(path.read_text())
        os.ftruncate(descriptor, 0)
        token = process.journal.set(descriptor)
        try:
            yield
        finally:
            process.journal.reset(token)
            os.ftruncate(descriptor, 0)
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Whether a live process holds this lock file. Writes nothing."""
    try:
        with open(path, "rb") as file:
            return not _take(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def is_busy(repo: Repo) -> bool:
    return is_held(repo.state_dir / "lock")


def was_killed(repo: Repo) -> bool:
    """Whether the last holder died at its work, and no command has come since."""
    return bool(read_optional(repo.state_dir / "lock")) and not is_busy(repo)


def _take(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _end_orphans(journal: str) -> None:
    """A killed holder's git may still be at work. Let it finish, or end it."""
    if not journal:
        return
    orphans = []
    for line in journal.splitlines():
        with contextlib.suppress(ValueError, OSError, psutil.Error):
            pid, began = line.split()
            orphan = psutil.Process(int(pid))
            # The start time tells it from a stranger that was given the same id.
            if abs(orphan.create_time() - float(began)) < 2 and os.getpgid(int(pid)) == int(pid):
                orphans.append(orphan)

    def gone() -> bool:
        return not any(map(alive, orphans))

    if not process.wait_until(gone, 2):
        for orphan in filter(alive, orphans):
            process.end_group(orphan.pid, gone)
