"""What has happened to a branch."""

import re

from git_paw.git import command as git
from git_paw.git.branches import HEADS
from git_paw.git.repo import Repo


def moved_at(repo: Repo, branch: str) -> float:
    """When it last changed; once its ref is packed, when its commit was made. 0 if it is gone."""
    try:
        return (repo.common_dir / HEADS / branch).stat().st_mtime
    except OSError:
        dated = ("for-each-ref", "--count=1", "--format=%(committerdate:unix)", HEADS + branch)
        return float(git.read(repo.root, *dated).out.strip() or 0)


def only_followed(repo: Repo, branch: str) -> bool:
    """Whether its reflog shows that it has moved, but never by a commit made on it."""
    flags = ("--walk-reflogs", "--no-show-signature", "--format=%gs")
    moves = git.read(repo.root, "log", *flags, HEADS + branch, "--").out.splitlines()
    return len(moves) > 1 and not any(
        re.match(r"(commit|cherry-pick|revert|am)\b", m) for m in moves
    )
