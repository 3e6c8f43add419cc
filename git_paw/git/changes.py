"""What `git status` sees in a worktree, whatever the user's config hides."""

from pathlib import Path
from typing import NamedTuple

from git_paw.git import command as git

# Each of these lets git skip looking at a file.
_LOOK_AT_EVERYTHING = [
    word
    for setting in (
        "fsmonitor=false",
        "untrackedCache=false",
        "trustctime=true",
        "checkStat=default",
    )
    for word in ("-c", f"core.{setting}")
]


class Changes(NamedTuple):
    dirty: list[str]  # Edited, staged, deleted or new. A new folder is one item, ending in `/`.


def changes(path: Path, *, thorough: bool = False) -> Changes:
    """`thorough` trusts none of git's caches."""
    listed = git.read(
        path,
        # Named outright: a nested worktree without its .git file would report on its parent.
        *("--git-dir=.git", "--work-tree=."),
        *(_LOOK_AT_EVERYTHING if thorough else ()),
        *("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none"),
        "--untracked-files=normal",
    )
    return Changes([item[3:] for item in git.fields(listed.out)])
