"""A worktree as it is now, uncommitted and new files included, as a commit in a sandbox."""

import contextlib
import os
import stat
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import exists, is_dir, read_optional
from git_paw.git import command as git
from git_paw.git.repo import git_dir_of
from git_paw.git.sandbox import HERE, Sandbox

MAX_FILE_BYTES = 16 << 20
MAX_NEW_FILES = 2000
_SAMPLE_BYTES = 1 << 16

# In `status --porcelain=v2`, how many fields stand before the path.
_FIELDS = {"1": 8, "u": 10, "?": 1}


class Survey(NamedTuple):
    head: str
    changed: dict[str, str]  # Each path that differs from HEAD: `A`dded, `D`eleted or `M`odified.
    unstaged: list[str]
    untracked: list[str]


def survey(box: Sandbox, path: Path) -> Survey:
    listed = box.git(
        path,
        *(*HERE, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"),
        *("--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"),
    )
    found = Survey("", {}, [], [])
    for item in git.fields(listed.out):
        if item.startswith("# branch.oid "):
            found = found._replace(head=item.split()[-1])
        elif item[0] in _FIELDS and not item.endswith("/"):  # That is a nested repository.
            name = item.split(" ", _FIELDS[item[0]])[-1]
            letters = "A?" if item[0] == "?" else item[2:4]
            found.changed[name] = "D" if "D" in letters else "A" if "A" in letters else "M"
            if letters[1] != ".":
                (found.untracked if item[0] == "?" else found.unstaged).append(name)
    if found.head == "(initial)":
        raise PawError(f"{path} is on a branch that has no commit", "Check out another there.")
    return found


def unfiltered(box: Sandbox) -> dict[str, str]:
    """The settings that turn clean filters off. One such as LFS's stores what it is given."""
    filters = box.configured(r"filter\..*\.(clean|process|required)")
    return {key: "false" if key.endswith(".required") else "" for key in filters}


def snapshot(
    box: Sandbox, path: Path, found: Survey, first: Collection[str], config: dict[str, str]
) -> str:
    """What `git add -A && git commit` would make under `config`, with two limits.

    Of more than MAX_NEW_FILES new files the rest are left out, those in `first` last. A file
    over MAX_FILE_BYTES is stood in for by a binary sample of it.
    """
    admin = git_dir_of(path) or path / ".git"
    merging = (read_optional(admin / "MERGE_HEAD") or b"").decode().split()
    if not found.changed and not merging:
        return found.head
    names = found.unstaged + sorted(found.untracked, key=lambda n: n not in first)[:MAX_NEW_FILES]
    samples = {name: sample for name in names if (sample := _sample_if_huge(path / name))}
    with box.index_of(path) as index:

        def run(*args: str, stdin: bytes = b"") -> str:
            return box.git(path, *HERE, *args, stdin=stdin, index=index, config=config).out.strip()

        def update(*flags: str, items: list[str]) -> None:
            if items:
                run("update-index", "-z", *flags, stdin=os.fsencode("\0".join([*items, ""])))

        gone = [name for name in found.unstaged if _is_gone(path, name)]
        update("--force-remove", "--stdin", items=gone)
        present = sorted(set(names) - set(gone) - set(samples))
        update("--add", "--remove", "--replace", "--stdin", items=present)
        blobs = {n: run("hash-object", "-w", "--stdin", stdin=s) for n, s in samples.items()}
        update("--index-info", items=[f"100644 {blob}\t{name}" for name, blob in blobs.items()])
        return box.commit(run("write-tree"), found.head, *merging)


def _is_gone(root: Path, name: str) -> bool:
    """Deleted, or replaced by a plain folder, or its folder by a link."""
    path = root / name
    if not os.path.lexists(path) or any((root / up).is_symlink() for up in Path(name).parents[:-1]):
        return True
    return is_dir(path) and not path.is_symlink() and not exists(path / ".git")


def _sample_if_huge(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size > MAX_FILE_BYTES:
            with open(path, "rb") as file:
                start = file.read(_SAMPLE_BYTES)
                file.seek(-_SAMPLE_BYTES, os.SEEK_END)
                return b"\0%d\0%b%b" % (status.st_size, start, file.read(_SAMPLE_BYTES))
    return None
