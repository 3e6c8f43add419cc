"""The trash: removed worktrees, whole, in the common git directory.

An entry's folder stays registered with git, locked and on a detached HEAD. That keeps its
index, commits and submodules through any gc, without a ref that a push could publish.
"""

import contextlib
import logging
import os
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from git_paw.config import Worktree
from git_paw.errors import PawError
from git_paw.files import (
    entries,
    exists,
    files_below,
    is_dir,
    private_dir,
    remove_if_empty,
    write_json,
)
from git_paw.git import branches, parking, reflog, worktrees
from git_paw.git.repo import Repo, git_dir_of
from git_paw.git.worktrees import Registration
from git_paw.session.removal import rubbish
from git_paw.session.state import names, record
from git_paw.session.state.record import Agent

log = logging.getLogger(__name__)

LOCK_REASON = "in git-paw's trash; see `git paw restore`"
DAYS = Worktree().trash_days  # Where no config is at hand.
MOST_LISTED = 100
_MOVING = "moving"  # Present while the folder is on its way in or out.


class Entry(Struct, kw_only=True):
    format: int = record.FORMAT
    agent: Agent
    origin: str  # Relative to the main checkout, which may move.
    commit: str | None
    on_branch: str | None
    anchor: str | None  # Where its HEAD stands meanwhile.
    left: list[str] = []  # Commits that its detached HEAD had left.
    claims: list[parking.Claim]
    kept: list[str]
    removed_at: float
    expires_at: float

    @property
    def id(self) -> str:
        return f"{self.agent.id}-{self.agent.key}"


def folder_of(repo: Repo, entry: Entry) -> Path:
    return repo.state_dir / "trash" / entry.id


def files_of(repo: Repo, entry: Entry) -> Path:
    return folder_of(repo, entry) / "files"


def origin_of(repo: Repo, entry: Entry) -> Path:
    return Path(os.path.normpath(repo.root / entry.origin))


def is_moving(repo: Repo, entry: Entry) -> bool:
    return exists(folder_of(repo, entry) / _MOVING)


def unreadable(repo: Repo) -> list[Path]:
    """The files of entries whose description is damaged or gone. They never expire."""
    known = {files_of(repo, entry) for entry in listed(repo)}
    return sorted(set(repo.state_dir.glob("trash/*/files")) - known)


def listed(repo: Repo) -> list[Entry]:
    """Newest first."""
    found = []
    for folder in entries(repo.state_dir / "trash"):
        with contextlib.suppress(record.Damaged):
            if entry := record.read_stored(folder / "entry.json", Entry):
                found.append(entry)
    return sorted(found, key=lambda entry: -entry.removed_at)


def put(repo: Repo, agent: Agent, admin: Path, kept: list[str], days: int) -> Entry:
    commit, on_branch = worktrees.head(admin)
    left = sorted(reflog.left_behind(admin)) if commit or on_branch else []
    now = time.time()
    entry = Entry(
        agent=agent,
        origin=os.path.relpath(agent.path, repo.root),
        commit=commit,
        on_branch=on_branch,
        anchor=parking.anchor(admin, commit, left) if commit or on_branch else None,
        left=left,
        claims=parking.claims(repo, admin),
        kept=kept[:MOST_LISTED],
        removed_at=now,
        expires_at=now + days * 86400,
    )
    folder = private_dir(private_dir(repo.state_dir / "trash") / entry.id)
    (folder / _MOVING).touch()
    _describe(repo, entry)
    try:
        worktrees.lock(admin, LOCK_REASON)
        rubbish.move(repo, agent.worktree, files_of(repo, entry))
    finally:
        _settle(repo, entry)
    return entry


def take_out(repo: Repo, entry: Entry) -> None:
    """Move an entry back to where it came from, which the caller has found free."""
    found = worktrees.find(repo, entry.agent.key)
    if found is None or _is_outside(repo, found):
        raise PawError(
            f"git no longer has the registration of {entry.agent.branch}'s worktree",
            f"Copy what you need from {files_of(repo, entry)}",
        )
    origin = origin_of(repo, entry)
    origin.parent.mkdir(parents=True, exist_ok=True)
    if not exists(files_of(repo, entry)):
        log.warning("its files were deleted, so only what was staged or committed comes back")
        worktrees.refill(found, files_of(repo, entry))
        worktrees.lock(found.admin, LOCK_REASON)
    worktrees.link(found.admin, files_of(repo, entry))
    (folder_of(repo, entry) / _MOVING).touch()
    try:
        rubbish.move(repo, files_of(repo, entry), origin)
    finally:
        _settle(repo, entry)


def destroy(repo: Repo, entry: Entry) -> None:
    found = worktrees.find(repo, entry.agent.key)
    if found and found.lock == LOCK_REASON and not _is_outside(repo, found):
        rubbish.discard(repo, found.admin)
    rubbish.discard(repo, folder_of(repo, entry))


def tidy(repo: Repo, *, expire: bool) -> None:
    """Settle what a killed command or the user's own hand left, and drop what has expired."""
    kept = listed(repo)
    by_key = {found.key: found for found in worktrees.registrations(repo)} if kept else {}
    for entry in kept:
        found = by_key.get(entry.agent.key)
        try:
            if is_moving(repo, entry):
                _settle(repo, entry)
            elif found and found.lock == LOCK_REASON and _is_outside(repo, found):
                _unpark(repo, entry, found.admin)
                # Or it would share this entry, and its deadline, when it is removed again.
                worktrees.change_key(found.admin, names.random_key())
                worktrees.unlock(found.admin)
                if not exists(files_of(repo, entry)):
                    destroy(repo, entry)
            elif not (found or exists(files_of(repo, entry))):
                destroy(repo, entry)
            elif expire and entry.expires_at < time.time():
                _expire(repo, entry, found)
        except (PawError, OSError) as error:  # No reason to refuse the command at hand.
            log.warning("cannot tidy %s: %s", folder_of(repo, entry), error)
    for folder in entries(repo.state_dir / "trash"):
        if is_dir(folder) and not exists(folder / "entry.json"):
            (folder / _MOVING).unlink(missing_ok=True)
            remove_if_empty(folder)


def _is_outside(repo: Repo, found: Registration) -> bool:
    """The user has taken it out by hand, and it is a worktree of theirs now."""
    path = found.path
    return path is not None and found.is_at(path) and not path.is_relative_to(repo.state_dir)


def _expire(repo: Repo, entry: Entry, found: Registration | None) -> None:
    """Not if somebody went on working in it: a shell or an editor follows a renamed folder."""
    if found and worktrees.head(found.admin)[0] != entry.anchor:
        worked_at = time.time()
    else:
        files = files_below(files_of(repo, entry))
        # We rewrite the .git files ourselves, and an mtime alone may lie in the future.
        times = (min(stat.st_mtime, stat.st_ctime) for name, stat in files if name != ".git")
        worked_at = max(times, default=0)
    entry.expires_at = worked_at + DAYS * 86400
    if worked_at > entry.removed_at and entry.expires_at > time.time():
        _describe(repo, entry)
    else:
        destroy(repo, entry)


def _describe(repo: Repo, entry: Entry) -> None:
    write_json(folder_of(repo, entry) / "entry.json", msgspec.to_builtins(entry), durable=True)


def _settle(repo: Repo, entry: Entry) -> None:
    """Make git agree with wherever the folder now is. Safe to repeat."""
    found = worktrees.find(repo, entry.agent.key)
    origin, files = origin_of(repo, entry), files_of(repo, entry)
    if found and found.lock == LOCK_REASON:
        (found.admin / "HEAD.lock").unlink(missing_ok=True)  # Our git's, if it was killed too.
    for target in (origin, files):
        rubbish.drop_draft(repo, target)
    if found and git_dir_of(origin) == found.admin:
        worktrees.link(found.admin, origin)
        _unpark(repo, entry, found.admin)
        if found.lock == LOCK_REASON:
            worktrees.unlock(found.admin)
    elif exists(files):
        if found:
            worktrees.link(found.admin, files)
            if entry.anchor:
                worktrees.detach(found.admin, entry.anchor)
            parking.release(found.admin, entry.claims)
        (folder_of(repo, entry) / _MOVING).unlink()
        return
    rubbish.discard(repo, folder_of(repo, entry))


def _unpark(repo: Repo, entry: Entry, admin: Path) -> None:
    if entry.anchor != entry.commit and worktrees.head(admin)[0] == entry.anchor:
        if entry.commit:
            worktrees.detach(admin, entry.commit, reflog.note(entry.left))
        elif entry.on_branch and not branches.tip_of(repo, entry.on_branch):
            if entry.left:  # git logs no move to a branch that has no commit.
                worktrees.detach(admin, entry.left[0], reflog.note(entry.left))
            worktrees.attach(admin, entry.on_branch)
    if entry.commit and entry.on_branch:
        parking.reattach(repo, admin, entry.on_branch, entry.commit)
    parking.reclaim(repo, admin, entry.claims)
