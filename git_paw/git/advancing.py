"""Making the commit that lands a branch, and moving the base to it."""

import os
from pathlib import Path

from git_paw.errors import PawError
from git_paw.files import entries, read_optional
from git_paw.git import command as git
from git_paw.git import merging, worktrees
from git_paw.git.branches import HEADS, tip_of
from git_paw.git.repo import Repo
from git_paw.git.sandbox import sandbox
from git_paw.git.snapshot import survey
from git_paw.text import listing


class Moved(PawError):
    pass


def checkout_of(repo: Repo, branch: str) -> Path | None:
    return next((each.path for each in worktrees.checkouts(repo) if each.branch == branch), None)


def merge_commit(repo: Repo, tree: str, base: str, tip: str, branch: str, into: str) -> str:
    """Like `git merge`, it fast-forwards where it can, unless `merge.ff` is off."""
    if merging.is_ancestor(repo, base, tip) and _setting(repo, "merge.ff") != "false":
        return tip
    return _commit(repo, tree, [base, tip], f"Merge branch '{branch}' into {into}\n")


def squash_commit(repo: Repo, tree: str, base: str, tip: str, branch: str) -> str:
    flags = ("-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B")
    messages = git.fields(git.read(repo.root, "log", *flags, f"{base}..{tip}", "--").out)
    if len(messages) != 1:
        messages = [f"Squash branch '{branch}'\n", *(f"* {each}" for each in messages)]
    return _commit(repo, tree, [base], "\n".join(messages))


def check_free(repo: Repo, branch: str, old: str, new: str) -> None:
    """Refuse if moving `branch` would get in the way of somebody's unfinished work."""
    for admin in (repo.common_dir, *entries(repo.common_dir / "worktrees")):
        for name in ("rebase-merge/head-name", "rebase-apply/head-name"):
            if read_optional(admin / name) == os.fsencode(f"{HEADS}{branch}\n"):
                raise PawError(f"{branch} is being rebased", "Finish or abort that rebase.")
    if checkout := checkout_of(repo, branch):
        with sandbox(repo) as box:
            edited = survey(box, checkout).changed
        if clash := sorted(edited.keys() & merging.changed_paths(repo, old, new)):
            raise PawError(
                f"it would overwrite uncommitted edits in {checkout}:\n{listing(clash)}",
                "Commit or stash them.",
            )


def advance(repo: Repo, branch: str, old: str, new: str) -> None:
    """Move `branch` from `old` to its descendant `new`, with its checkout if it has one."""
    _check_unmoved(repo, branch, old)
    check_free(repo, branch, old, new)
    try:
        if checkout := checkout_of(repo, branch):
            # git itself refuses to overwrite an edit or a file, and with these an ignored one.
            careful = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
            git.write(checkout, "merge", "--quiet", *careful, new)
        else:
            git.write(repo.root, "update-ref", "-m", "git-paw: merge", HEADS + branch, new, old)
    except PawError:
        _check_unmoved(repo, branch, old)
        raise


def _check_unmoved(repo: Repo, branch: str, commit: str) -> None:
    if tip_of(repo, branch) != commit:
        raise Moved(f"{branch} keeps moving while the checks run", "Try again once it rests.")


def _commit(repo: Repo, tree: str, parents: list[str], message: str) -> str:
    flags = [word for parent in parents for word in ("-p", parent)]
    if _setting(repo, "commit.gpgSign") == "true":  # commit-tree does not look at it.
        flags.append("--gpg-sign")
    return git.write(repo.root, "commit-tree", *flags, tree, stdin=os.fsencode(message)).out.strip()


def _setting(repo: Repo, key: str) -> str:
    return git.read(repo.root, "config", "--type=bool-or-str", key, ok=(0, 1)).out.strip()
