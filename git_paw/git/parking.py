"""A worktree that is set aside must keep all its commits through gc, and tie up no branch."""

import os
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import exists, read_optional, write_atomic
from git_paw.git import branches, worktrees
from git_paw.git import command as git
from git_paw.git.repo import Repo

_REBASES = ("rebase-merge", "rebase-apply")
# gc follows none of these, though an autostash is all that is left of some uncommitted edits.
_REFS = (
    *("MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD"),
    *(f"--glob=refs/{kind}/*" for kind in ("worktree", "rewritten", "bisect")),
)
_FILES = (
    "MERGE_HEAD",
    *(f"{folder}/{name}" for folder in _REBASES for name in ("autostash", "orig-head", "onto")),
)
_BISECT = "BISECT_START"


class Claim(NamedTuple):
    """An unfinished rebase or bisect, for which git lets no other worktree have the branch."""

    file: str
    branch: str
    tip: str


def anchor(admin: Path, commit: str | None, left: list[str]) -> str | None:
    """A commit that reaches all that only this worktree knows of. An orphan has no `commit`."""
    noted = b" ".join(read_optional(admin / name) or b"" for name in _FILES).decode().split()
    names = (*_REFS, *noted, *left)
    listing = ("--git-dir=.", "rev-list", "--no-walk", "--ignore-missing", *names, "--")
    others = set(git.read(admin, *listing).out.split()) - {commit}
    if not others:
        return commit
    reached = [each for each in (commit, *sorted(others)) if each]
    parents = [word for parent in reached for word in ("-p", parent)]
    identity = {
        f"GIT_{role}_{part}": "git-paw"
        for role in ("AUTHOR", "COMMITTER")
        for part in ("NAME", "EMAIL")
    }
    making = ("commit-tree", "--no-gpg-sign", "-m", "Kept in git-paw's trash", *parents)
    tree = f"{reached[0]}^{{tree}}"
    return git.write(admin, "--git-dir=.", *making, tree, env=identity).out.strip()


def claims(repo: Repo, admin: Path) -> list[Claim]:
    found = []
    for file in (*(f"{folder}/head-name" for folder in _REBASES), _BISECT):
        branch = os.fsdecode(read_optional(admin / file) or b"").removesuffix("\n")
        branch = branch.removeprefix(branches.HEADS)
        if branch and (tip := branches.tip_of(repo, branch)):
            found.append(Claim(file, branch, tip))
    return found


def release(admin: Path, held: list[Claim]) -> None:
    """Write what git would have, had each begun on a detached HEAD."""
    for claim in held:
        _write(admin, claim, claim.tip if claim.file == _BISECT else "detached HEAD")


def reclaim(repo: Repo, admin: Path, held: list[Claim]) -> None:
    """Not a branch that has moved on: `rebase --abort` would throw its new commits away."""
    for claim in held:
        if branches.tip_of(repo, claim.branch) == claim.tip and not _is_checked_out(
            repo, claim.branch
        ):
            _write(admin, claim, branches.HEADS * (claim.file != _BISECT) + claim.branch)


def reattach(repo: Repo, admin: Path, branch: str, commit: str) -> None:
    """Back onto `branch`, unless that has moved on: the files would then read as its undoing."""
    if worktrees.head(admin) != (commit, None) or _is_checked_out(repo, branch):
        return
    tip = branches.tip_of(repo, branch)
    if tip is None:
        try:
            branches.create(repo, {branch: commit})
        except PawError:  # A newer branch's name stands in its way.
            return
    if tip in (None, commit):
        worktrees.attach(admin, branch)


def _is_checked_out(repo: Repo, branch: str) -> bool:
    return any(checkout.branch == branch for checkout in worktrees.checkouts(repo))


def _write(admin: Path, claim: Claim, text: str) -> None:
    if exists(admin / claim.file):
        write_atomic(admin / claim.file, os.fsencode(f"{text}\n"), mode=0o644)
