"""Linked worktrees, and git's registration of each in `worktrees/NAME` (its admin folder)."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from git_paw.files import (
    entries,
    exclusive,
    exists,
    is_file,
    private_dir,
    read_optional,
    write_atomic,
)
from git_paw.git import command as git
from git_paw.git import submodules
from git_paw.git.branches import HEADS, current
from git_paw.git.repo import Repo, git_dir_of, link_file, settings
from git_paw.process import CommandFailed

# A worktree of ours is born locked, with `git-paw KEY` as the reason. When it is complete, that
# file is renamed to the mark. So it can be told from the user's own at every moment.
_MARK = "git-paw"
_PAGE = 4096  # A write that is killed ends after a whole number of these.
_MOST_WORKERS = 8  # Of one checkout, so that a big machine starts no crowd of them.


class Filling(NamedTuple):
    hook: bool  # False only when there is certainly none, which saves a process for each worktree.
    options: tuple[str, ...]  # They give git the cores that the other checkouts leave free.


class Checkout(NamedTuple):
    path: Path
    branch: str | None


class Registration(NamedTuple):
    admin: Path
    path: Path | None
    key: str | None  # Set if it is ours.
    complete: bool
    lock: str | None

    def is_at(self, path: Path) -> bool:
        """Whether git's registration and the folder point at each other."""
        return self.path == path and not path.is_symlink() and git_dir_of(path) == self.admin


def checkouts(repo: Repo) -> list[Checkout]:
    """Every worktree and its branch, the main one first."""
    found: list[Checkout] = []
    for item in git.fields(git.read(repo.root, "worktree", "list", "--porcelain", "-z").out):
        label, _, value = item.partition(" ")
        if label == "worktree":
            found.append(Checkout(Path(value) if found else repo.root, None))
        elif label == "branch":
            found[-1] = found[-1]._replace(branch=value.removeprefix(HEADS))
    return found


def registrations(repo: Repo) -> list[Registration]:
    found = []
    for admin in entries(repo.common_dir / "worktrees"):
        link, mark, lock = (_line(admin / name) for name in ("gitdir", _MARK, "locked"))
        path = Path(os.path.normpath(admin / link)).parent if link else None
        word, _, key = (mark or lock or "").partition(" ")
        found.append(Registration(admin, path, key if word == _MARK else None, bool(mark), lock))
    return found


def find(repo: Repo, key: str) -> Registration | None:
    return next((found for found in registrations(repo) if found.key == key), None)


def filling(repo: Repo, at_once: int = 1) -> Filling:
    """How to check out `at_once` worktrees together."""
    keys = settings(repo)
    hook = exists(repo.common_dir / "hooks" / "post-checkout") or any(
        key.startswith(("core.hookspath", "hook.", "includeif.")) for key in keys
    )
    workers = min((os.process_cpu_count() or 1) // at_once, _MOST_WORKERS)
    share = workers > 1 and "checkout.workers" not in keys
    return Filling(hook, ("-c", f"checkout.workers={workers}") if share else ())


def add(repo: Repo, path: Path, start: str, key: str, how: Filling, detach: bool = False) -> None:
    """Check out the branch `start`, or with `detach` the commit. Safe to call in parallel."""
    options = ["--quiet", "--no-checkout", "--lock", f"--reason={_MARK} {key}"]
    with _registering(repo):
        git.write(repo.root, "worktree", "add", *options, *["--detach"] * detach, "--", path, start)
    git.write(path, *how.options, "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
    _fill_submodules(repo, path)
    if how.hook:  # --no-checkout skipped it.
        commit = git.read(path, "rev-parse", "HEAD").out.strip()
        arguments = ("0" * len(commit), commit, "1")
        git.write(path, "hook", "run", "--ignore-missing", "post-checkout", "--", *arguments)
    admin = git_dir_of(path)
    assert admin is not None
    mark_complete(admin)


def mark_complete(admin: Path) -> None:
    (admin / "locked").rename(admin / _MARK)


def change_key(admin: Path, key: str) -> None:
    write_atomic(admin / _MARK, f"{_MARK} {key}\n".encode(), mode=0o644)


def link(admin: Path, path: Path) -> None:
    """Point a registration and a folder at each other.

    `git worktree repair` would do it, but goes on to rewrite every other worktree's link.
    """
    relative = not os.path.isabs(_line(admin / "gitdir") or "/")  # worktree.useRelativePaths
    there = os.path.relpath(path / ".git", admin) if relative else path / ".git"
    write_atomic(admin / "gitdir", os.fsencode(f"{there}\n"), mode=0o644)
    if exists(path):
        # Inside the git directory it is only waiting to be moved, and must be known afterwards.
        relative &= not path.is_relative_to(admin.parent.parent)
        link_file(path, Path(os.path.relpath(admin, path)) if relative else admin)
        submodules.relink(admin, path)


def refill(found: Registration, path: Path) -> None:
    """Make a deleted or half-made folder whole from its registration. Nothing is overwritten."""
    admin, begun = found.admin, exists(path)
    if found.complete:
        (admin / _MARK).rename(admin / "locked")
    path.mkdir(parents=True, exist_ok=True)
    link(admin, path)
    if not found.complete:
        mend(admin, path)
    # It fails for each file that is there already.
    git.write(path, "checkout-index", "--all", "--index", "--quiet", ok=None if begun else (0,))
    mark_complete(admin)


def mend(admin: Path, path: Path) -> None:
    """For a worktree whose checkout was cut short. A file that git only began is no edit."""
    (admin / "index.lock").unlink(missing_ok=True)
    if not exists(admin / "index"):
        git.write(admin, "--git-dir=.", "read-tree", "HEAD")
    if path.is_symlink() or git_dir_of(path) != admin:
        return
    there = (f"--git-dir={admin}", "--work-tree=.")
    for name in git.fields(git.read(path, *there, "ls-files", "-z", "--modified").out):
        file = path / name
        if file.resolve() == file and is_file(file) and file.stat().st_size % _PAGE == 0:
            blob = git.read(path, *there, "cat-file", "blob", f":0:{name}", ok=None)
            whole, begun = os.fsencode(blob.out), file.read_bytes()
            if len(begun) < len(whole) and whole.startswith(begun):
                file.unlink()


def lock(admin: Path, reason: str) -> None:
    write_atomic(admin / "locked", reason.encode(), mode=0o644)


def unlock(admin: Path) -> None:
    (admin / "locked").unlink(missing_ok=True)


def head(admin: Path) -> tuple[str | None, str | None]:
    """A worktree's commit (None if its branch is gone) and branch (None if detached).

    It has neither if git cannot read HEAD or the branch, as when a power cut emptied the file.
    """
    try:
        commit = git.read(admin, "--git-dir=.", "rev-parse", "-q", "--verify", "HEAD", ok=(0, 1))
        return commit.out.strip() or None, current(admin)
    except CommandFailed as failure:
        if failure.result.code != 128:
            raise
        return None, None


def detach(admin: Path, commit: str, reason: str | None = None) -> None:
    logged = ("--create-reflog", "-m", reason) if reason else ()
    _set_head(admin, "update-ref", "--no-deref", *logged, "HEAD", commit)


def attach(admin: Path, branch: str) -> None:
    _set_head(admin, "symbolic-ref", "HEAD", HEADS + branch)


def _set_head(admin: Path, *args: str) -> None:
    # Our own bookkeeping, which a reference-transaction hook must not leave half done.
    git.write(admin, "--git-dir=.", "-c", f"core.hooksPath={os.devnull}", *args)


def _registering(repo: Repo) -> AbstractContextManager[None]:
    """`worktree add` fails when it reads a sibling that is half registered."""
    return exclusive(private_dir(repo.state_dir) / "worktrees.lock")


def _fill_submodules(repo: Repo, path: Path) -> None:
    with _registering(repo):  # It writes to the shared config.
        any_there = submodules.register(path)
    if any_there:
        submodules.fill(path, repo.root)


def _line(path: Path) -> str | None:
    data = read_optional(path)
    return None if data is None else os.fsdecode(data).removesuffix("\n")
