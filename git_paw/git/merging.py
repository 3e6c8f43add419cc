"""Comparing and merging commits, with no index and no worktree."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from git_paw import process
from git_paw.git import command as git
from git_paw.git.repo import Repo
from git_paw.git.sandbox import Sandbox

_LETTERS = ("-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none")


class Merged(NamedTuple):
    tree: str
    conflicts: list[str]


def merge_base(repo: Repo, one: str, other: str) -> str | None:
    return git.read(repo.root, "merge-base", one, other, ok=(0, 1)).out.strip() or None


def is_ancestor(repo: Repo, old: str, new: str) -> bool:
    return not git.read(repo.root, "merge-base", "--is-ancestor", old, new, ok=(0, 1)).code


def changed_paths(repo: Repo, old: str, new: str) -> dict[str, str]:
    """git's letter for each path that differs. A rename is a `D` and an `A`."""
    if old == new:
        return {}
    items = git.fields(git.read(repo.root, "diff-tree", *_LETTERS, old, new, "--").out)
    return dict(zip(items[1::2], items[::2], strict=True))


def merge_bases(repo: Repo, base: str, tips: Collection[str]) -> dict[str, str]:
    """`merge_base` for many tips in one process. One that has none is left out."""
    found = {base: base}
    if spans := [f"{base}...{tip}" for tip in tips if tip != base]:
        listed = git.read(repo.root, "rev-parse", *spans, "--").out
        found |= dict(re.findall(f"(\\w+)\n{base}\n\\^(\\w+)\n", listed))
    return found


def changed_between(
    repo: Repo, spans: Collection[tuple[str, str]]
) -> dict[tuple[str, str], dict[str, str]]:
    """`changed_paths` for many pairs of commits in one process."""
    found: dict[tuple[str, str], dict[str, str]] = {span: {} for span in spans}
    if asked := [(old, new) for old, new in found if old != new]:
        stdin = "".join(f"{new} {old}\n" for old, new in asked).encode()
        listed = git.read(repo.root, "diff-tree", "--stdin", "--always", *_LETTERS, stdin=stdin)
        items, answers = iter(git.fields(listed.out)), (found[span] for span in asked)
        for item in items:
            if len(item) > 1:  # A commit id heads each answer.
                paths = next(answers)
            else:
                paths[next(items)] = item
    return found


def merge(
    checkout: Path,
    ours: str,
    theirs: str,
    box: Sandbox | None = None,
    config: Mapping[str, str] | None = None,
) -> Merged:
    """What `git merge` would do under `checkout`'s attributes. New objects go to `box` if given."""
    args = ("merge-tree", "--write-tree", "-z", "--name-only", ours, theirs)
    if box:
        result = box.git(checkout, *args, ok=(0, 1), config=config)
    else:
        result = git.write(checkout, *args, ok=(0, 1))
    if not result.out:  # It exits with 1 for an unknown commit too.
        raise process.CommandFailed(["git", *args], result)
    listed, _, messages = result.out.partition("\0\0")
    tree, *names = listed.rstrip("\0").split("\0")
    if result.code and not names:  # A folder that was split in two leaves no file unmerged.
        names = re.findall("([^\0]*)\0CONFLICT ?\\([^\0]*\\)\0", messages) or ["."]
    # Where a file and a folder clash, the file is moved aside to `NAME~COMMIT`.
    return Merged(tree, sorted({re.sub(f"~({ours}|{theirs})$", "", name) for name in names}))
