"""Commits that a detached HEAD has left, of which only its reflog still knows."""

import os
import re
from pathlib import Path

from git_paw.files import exists, read_optional
from git_paw.git import command as git

# A line of a reflog: the old commit, the new one, who and when, a tab, and what was done.
_NAMED = re.compile(r"\tcheckout: moving from ([0-9a-f]{40,}) to ")
# A rebase may switch to another branch first. `switch --orphan` writes no line of its own, but the
# next comes from nowhere. Neither says whether HEAD was detached.
_UNNAMED = re.compile(
    r"(?m)^\S+ (\w+) .*\n"
    r"(?=0{40,} |.*\t(?:rebase(?: \(start\))?: checkout |commit \(initial\)))"
)
_NOTE = "git-paw: restored, with commits on no branch:"
_NOTED = re.compile(rf"\t{_NOTE}((?: [0-9a-f]{{40,}})+)")


def note(commits: list[str]) -> str | None:
    """A reflog message that stands in for their own lines, which may have expired."""
    return " ".join([_NOTE, *commits]) if commits else None


def left_behind(git_dir: Path) -> set[str]:
    """The commits at which a detached HEAD stood when something else was checked out."""
    log = _head_log(git_dir)
    left = {*_NAMED.findall(log), *_UNNAMED.findall(log), *"".join(_NOTED.findall(log)).split()}
    if not left:
        return left
    # What a branch has had is still on it, or was dropped from it on purpose.
    listing = ("rev-list", "--ignore-missing")  # A damaged branch must not stop a removal.
    had = set(git.ask_dir(git_dir, *listing, "--walk-reflogs", "--branches").split())
    if left <= had:
        return set()
    walk = "".join(f"{each}\n" for each in (*left, *(f"^{commit}" for commit in had))).encode()
    beyond = git.ask_dir(git_dir, *listing, "--stdin", stdin=walk)
    return left.intersection(beyond.split())


def _head_log(git_dir: Path) -> str:
    if exists(git_dir / "reftable"):
        form = ("--no-show-signature", "--format=- %H %x09%gs")
        lines = git.ask_dir(git_dir, "log", "--walk-reflogs", *form, "HEAD").split("\n")
        return "\n".join(reversed(lines))
    log = os.fsdecode(read_optional(git_dir / "logs" / "HEAD") or b"")
    return f"{log}{'0' * 40} " if _on_an_unlogged_branch(git_dir) else log


def _on_an_unlogged_branch(git_dir: Path) -> bool:
    """As after `switch --orphan`, until the first commit."""
    head, common = (
        os.fsdecode(read_optional(git_dir / name) or b"").rstrip("\n")
        for name in ("HEAD", "commondir")
    )
    branch = head.removeprefix("ref: ")
    return branch != head and not exists(git_dir / common / "logs" / branch)
