"""Settling a new worktree's index."""

import contextlib
import os
import shutil
from pathlib import Path

from git_paw.git import command as git


def settle(path: Path, admin: Path) -> None:
    """Spare later reads from hashing every file again. Call it a second after the checkout.

    git distrusts files written in the same second as the index, until something rewrites the
    index, which our lock-free reads never do. The slow part runs on a copy, so that index.lock
    is held only for a rename.
    """
    index, draft, lock = admin / "index", admin / "git-paw-index", admin / "index.lock"
    with contextlib.suppress(FileNotFoundError):  # What a kill left of the last try.
        if lock.samefile(draft):
            lock.unlink()
    (admin / "git-paw-index.lock").unlink(missing_ok=True)
    try:
        before = _identity(index)
        shutil.copy2(index, draft)
        git.write(
            path, "update-index", "-q", "--refresh", env={"GIT_INDEX_FILE": str(draft)}, ok=None
        )
        with contextlib.suppress(FileExistsError):
            os.link(draft, lock)
            if _identity(index) == before:
                lock.rename(index)
            else:
                lock.unlink()
    finally:
        draft.unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
