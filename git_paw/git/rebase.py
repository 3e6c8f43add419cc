"""Rebasing a worktree's branch: wholly, or not at all."""

import os
from pathlib import Path

from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git import command as git
from git_paw.git.ignoring import tracked

# Whatever the user's config says: the stash is shared, and other branches are not ours to move.
_OPTIONS = ("--quiet", "--no-autostash", "--no-update-refs", "--no-autosquash", "--no-fork-point")


def is_behind(path: Path, commit: str) -> bool:
    return bool(git.read(path, "merge-base", "--is-ancestor", commit, "HEAD", ok=(0, 1)).code)


def onto(path: Path, commit: str) -> None:
    """The worktree must be clean, with no operation under way. A failure raises its reason."""
    if git.read(path, "merge-base", commit, "HEAD", ok=(0, 1)).code:
        raise PawError("it has no history in common with the base")
    if lost := _in_the_way(path, commit):
        raise PawError(f"that would overwrite {', '.join(lost[:5])}")
    finished = False
    try:
        result = git.write(path, "rebase", *_OPTIONS, commit, ok=None, env={"GIT_EDITOR": "true"})
        finished = not result.code
        if not finished:
            listed = git.read(path, "diff-files", "-z", "--name-only", "--diff-filter=U").out
            clashes = ", ".join(git.fields(listed)[:5])
            raise PawError(f"it conflicts in {clashes}" if clashes else result.err.strip())
    finally:
        if not finished:
            git.write(path, "rebase", "--abort", ok=None)
    if exists(path / ".gitmodules"):
        git.write(path, "submodule", "update", "--init", "--recursive", ok=None)


def _in_the_way(path: Path, commit: str) -> list[str]:
    """Ignored files at paths that a commit on the way has. git would overwrite them unasked."""
    options = ("-z", "--name-only", "--no-renames", "--diff-filter=A", "--no-commit-id")
    span = git.read(path, "rev-list", f"HEAD...{commit}", "--").out.encode()
    added = git.read(path, "diff-tree", "-r", "-c", "--stdin", *options, stdin=span).out
    added += git.read(path, "diff-tree", "-r", *options, "HEAD", commit).out
    return sorted(n for n in set(git.fields(added)) - tracked(path) if os.path.lexists(path / n))
