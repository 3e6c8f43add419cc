"""What would be lost with an agent's worktree."""

import filecmp
import os
import stat
from pathlib import Path

from git_paw.git.repo import Repo
from git_paw.git.unsaved import Unsaved, unsaved


def at_risk(repo: Repo, worktree: Path) -> Unsaved:
    """`unsaved`, less the ignored files that the main checkout has too, as our copies are."""
    found = unsaved(worktree)
    own = [name for name in found.ignored if not _is_copy(worktree / name, repo.root / name)]
    return found._replace(ignored=own)


def _is_copy(path: Path, original: Path) -> bool:
    """Any doubt is a no. So is an original behind a link, which may lead back to `path`."""
    try:
        mode = path.lstat().st_mode
        if stat.S_IFMT(mode) != stat.S_IFMT(original.lstat().st_mode):
            return False
        if os.path.realpath(original.parent) != str(original.parent):
            return False
        if stat.S_ISDIR(mode):
            return all(_is_copy(item, original / item.name) for item in path.iterdir())
        if stat.S_ISLNK(mode):
            return os.readlink(path) == os.readlink(original)
        return filecmp.cmp(path, original, shallow=False)
    except OSError, RecursionError:
        return False
