"""What a worktree holds that could not be made again if it were deleted."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import entries, exists, is_dir
from git_paw.git import command as git
from git_paw.git import submodules
from git_paw.git.changes import changes
from git_paw.git.reflog import left_behind
from git_paw.git.repo import git_dir_of
from git_paw.git.strays import strays

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_MOST_SMUDGED = 20  # Each costs a process, and keeping the rest unchecked costs only space.


class Unsaved(NamedTuple):
    work: list[str]  # Uncommitted files, and commits that no branch has.
    ignored: list[str]  # What git does not count as a change: ignored files, less caches.

    @property
    def everything(self) -> list[str]:
        return self.work + self.ignored


def unsaved(path: Path) -> Unsaved:
    """A check that fails counts as work."""
    try:
        found = _inspect(path)
        admin = _git_dir(path)
        if _has_lone_commits(admin):
            found.work.append("(commits on no branch)")
        found.work.extend(_in_submodules(admin))
        return found
    except (PawError, OSError, RecursionError) as error:
        return unchecked(error)


def unchecked(error: Exception) -> Unsaved:
    return Unsaved([f"(could not be checked: {str(error).splitlines()[-1]})"], [])


def _git_dir(path: Path) -> Path:
    return git_dir_of(path) or path / ".git"


def _inspect(path: Path) -> Unsaved:
    admin, work = _git_dir(path), changes(path, thorough=True).dirty
    # Each item is a status letter, the mode, the blob and the stage, then a tab and the name.
    listed = git.read(path, "ls-files", "-z", "--stage", "-v").out
    index = {name: about for about, name in re.findall("([^\t]*)\t([^\0]*)\0", listed)}
    known, new = set(work), tuple(name for name in work if name.endswith("/"))
    work += [name for name in _hidden_edits(path, index) if name not in known]
    work += [f"(an unfinished {it})" for name, it in _OPERATIONS.items() if exists(admin / name)]
    others = [*strays(path, index), *_filtered_away(path, index)]
    found = Unsaved(work, [n for n in others if n not in known and not n.startswith(new)])
    for name in re.findall(" 160000 \\w+ .\t([^\0]*)", listed):
        if exists(path / name / ".git"):
            inner = _inspect(path / name)
            found.work.extend(f"{name}/{item}" for item in inner.work)
            found.ignored.extend(f"{name}/{item}" for item in inner.ignored)
            if is_dir(own := path / name / ".git"):
                found.work.extend(_in_repository(own, name) + _in_submodules(own))
        elif entries(path / name):
            found.work.append(f"{name}/")
    return found


def _hidden_edits(path: Path, index: dict[str, str]) -> list[str]:
    """Edits to files marked assume-unchanged or skip-worktree, which status never reports."""
    marked = [name for name, about in index.items() if about[0] not in "HM"]
    return _differing(path, index, marked)


def _filtered_away(path: Path, index: dict[str, str]) -> list[str]:
    """Files that hold more than their clean filter lets git see, as a notebook has outputs."""
    # LFS keeps every byte, and its smudge filter would go to the network.
    specs = (":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")
    filtered = git.fields(git.read(path, "ls-files", "-z", "--", ".", *specs).out)
    suspects = _differing(path, index, filtered, "--no-filters")

    def comes_back(name: str) -> bool:
        blob = index[name].split()[2]
        smudged = git.read(path, "cat-file", "--filters", f"--path={name}", blob, ok=None)
        return not smudged.code and os.fsencode(smudged.out) == (path / name).read_bytes()

    return [n for i, n in enumerate(suspects) if i >= _MOST_SMUDGED or not comes_back(n)]


def _differing(path: Path, index: dict[str, str], names: list[str], *options: str) -> list[str]:
    """Those of the files `names` that are there, and do not hash to their blobs."""
    there = [n for n in names if index[n][2:8] != "160000" and os.path.lexists(path / n)]
    plain = [name for name in there if not (path / name).is_symlink() and "\n" not in name]
    if not plain:
        return there
    paths = os.fsencode("".join(f"./{name}\n" for name in plain))
    blobs = git.read(path, "hash-object", *options, "--stdin-paths", stdin=paths).out.split()
    now = dict(zip(plain, blobs, strict=True))
    return [name for name in there if now.get(name) != index[name].split()[2]]


def _has_lone_commits(admin: Path) -> bool:
    """Commits that only this worktree's HEAD or own refs reach, or did while HEAD was detached."""
    left = left_behind(admin)
    on_a_branch = (admin / "HEAD").read_bytes().startswith(b"ref: refs/heads/")
    if on_a_branch and not (left or entries(admin / "refs") or exists(admin / "reftable")):
        return False
    mine = ["HEAD", "--glob=refs/worktree/*", *left]
    return _reaches_more(admin, mine, ["--branches", "--remotes", "--tags"])


def _in_submodules(git_dir: Path) -> list[str]:
    return [
        *_in_repository(module, f"the submodule {module.name}")
        for module in submodules.repositories(git_dir)
    ]


def _in_repository(git_dir: Path, name: str) -> list[str]:
    """This whole repository goes with the worktree, its branches, tags and stash too."""
    safe = ["--remotes", *submodules.cloned_with(git_dir)]
    unpushed = _reaches_more(git_dir, ["--all", *left_behind(git_dir)], safe)
    found = [f"(commits on no remote, in {name})"] if unpushed else []
    if entries(git_dir / "worktrees"):
        found.append(f"(the index of another worktree of {name})")
    return found


def _reaches_more(git_dir: Path, mine: list[str], safe: list[str]) -> bool:
    walk = ("rev-list", "-1", "--ignore-missing", *mine, "--not", *safe, "--")
    return bool(git.ask_dir(git_dir, *walk))
