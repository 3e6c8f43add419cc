"""Deleting big folders without making the user wait: rename now, delete in the background."""

import contextlib
import errno
import os
import stat
import time
from pathlib import Path

lazy import psutil

from git_paw import process
from git_paw.files import entries, private_dir
from git_paw.git.repo import Repo
from git_paw.session.state.names import random_key

# A folder without write permission, as some package caches have, stops the first rm.
_DELETE = """
for item; do
    rm -rf -- "$item" || { find "$item" -type d -exec chmod u+rwx {} \\; ; rm -rf -- "$item"; }
done
"""
_ASIDE = ".git-paw-rubbish-"


def discard(repo: Repo, folder: Path) -> None:
    """Take `folder` away in one step. The caller has made sure that it holds nothing to keep."""
    target = private_dir(repo.state_dir / "rubbish") / random_key()
    try:
        _rename(folder, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # On another file system it is renamed where it lies, and a link remembers it.
        aside = folder.with_name(_ASIDE + target.name)
        target.symlink_to(aside)
        folder.rename(aside)


def sweep(repo: Repo) -> None:
    """Start deleting what is there, which includes what an interrupted sweep left."""
    with contextlib.suppress(OSError):
        private_dir(repo.state_dir / "rubbish")  # Now, so that a full disk can be freed later.
    items = []
    for item in entries(repo.state_dir / "rubbish"):
        aside = item.is_symlink() and item.readlink().name == _ASIDE + item.name
        if not mount_in(item):
            items += [item.readlink(), item] if aside else [item]
    if items:
        process.spawn(["nice", "/bin/sh", "-c", _DELETE, "git-paw-sweep", *items])


def mount_in(folder: Path) -> str | None:
    """A mount point at or below `folder`. Its files live elsewhere, and rm would delete them."""
    real = os.path.realpath(folder)
    points = (mount.mountpoint for mount in psutil.disk_partitions(all=True))
    return next((point for point in points if f"{point}/".startswith(f"{real}/")), None)


def stuck(repo: Repo) -> list[Path]:
    """What is still there an hour after it was last moved or emptied."""
    found = []
    for item in entries(repo.state_dir / "rubbish"):
        with contextlib.suppress(FileNotFoundError):
            if item.lstat().st_ctime < time.time() - 3600:
                found.append(item)
    return found


def move(repo: Repo, source: Path, target: Path) -> None:
    """Rename, or across file systems copy. `target` appears whole or not at all."""
    try:
        _rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        drop_draft(repo, target)
        process.run(["cp", "-pRP", "--", source, _draft_of(target)], timeout=None)
        _draft_of(target).rename(target)
        discard(repo, source)


def drop_draft(repo: Repo, target: Path) -> None:
    """Clear up after a `move` to `target` that did not finish."""
    if os.path.lexists(_draft_of(target)):
        discard(repo, _draft_of(target))


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name}.git-paw-copy")


def _rename(folder: Path, target: Path) -> None:
    if not os.access(folder, os.W_OK):  # Its `..` is rewritten.
        folder.chmod(folder.stat().st_mode | stat.S_IWUSR)
    folder.rename(target)
