"""What a push holds, and what an agent may push."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError, UsageError
from git_paw.git import command as git
from git_paw.git.branches import HEADS, short
from git_paw.git.repo import Repo, discover, git_dir_of

# The first field is whatever the user typed, such as `HEAD@{2 days ago}`.
_LINE = re.compile(r".+ ([0-9a-f]{40,64}) ([^ ]+) ([0-9a-f]{40,64})")


class Update(NamedTuple):
    ref: str  # On the remote.
    new: str | None  # None: it is deleted.
    old: str | None  # None: it is created.


def pushed_from() -> Repo:
    """After `git --git-dir=DIR push`, the current folder says nothing of the repository."""
    named, here = os.environ.get("GIT_DIR"), Path.cwd()
    if named and Path(named).resolve() not in (git_dir_of(here), (here / ".git").resolve()):
        os.chdir(named)
    return discover()


def parse(text: str) -> list[Update]:
    """From git's input to the hook, or else from pre-commit, which keeps that to itself."""
    updates = []
    for line in filter(None, (line.strip(" \r") for line in text.split("\n"))):
        found = _LINE.fullmatch(line)
        if found is None:
            raise UsageError(
                f"this is not a line that git gives a pre-push hook: {line[:80]!r}",
                "Each is: LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID",
            )
        updates.append(Update(found[2], _id(found[1]), _id(found[3])))
    env = os.environ
    if not updates and (ref := env.get("PRE_COMMIT_REMOTE_BRANCH")):
        new = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH")
        updates.append(Update(ref, new, env.get("PRE_COMMIT_FROM_REF")))
    return updates


def guard(repo: Repo, updates: list[Update], remote: str) -> None:
    """In an agent's pane, refuse all but a fast-forward of its own branch."""
    agent, branch = os.environ.get("GIT_PAW_AGENT_ID"), os.environ.get("GIT_PAW_BRANCH")
    if not agent or not updates:
        return
    if not branch:
        raise PawError(f"the {agent} has no branch of its own to push", "Leave that to the user.")
    for ref, new, old in updates:
        if ref != HEADS + branch:
            raise PawError(
                f"the agent {agent} may push only {branch}, not {short(ref)}",
                f"Push that alone: {shlex.join(['git', 'push', remote, branch])}",
            )
        if new is None:
            raise PawError(f"the agent {agent} may not delete {branch}", "Leave that to the user.")
        # An old commit that we do not have is no ancestor either.
        if old and git.read(repo.here, "merge-base", "--is-ancestor", old, new, ok=None).code:
            raise PawError(
                f"the agent {agent} may only fast-forward {branch}",
                "Merge the remote's commits first, or leave the forced push to the user.",
            )


def commits(repo: Repo, updates: list[Update], remote: str) -> dict[str, str]:
    """Each commit that a ref will point at, with that ref's name."""
    found: dict[str, str] = {}
    for ref, new, _ in updates:
        if new is None or ref.startswith("refs/notes/"):
            continue
        # A tag brings no code if it names a blob, or a commit that the remote has.
        known = ["--not", f"--remotes={remote}/*"] if ref.startswith("refs/tags/") else []
        if commit := git.read(repo.here, "rev-list", "-1", new, *known, "--").out.strip():
            found.setdefault(commit, short(ref).removeprefix("refs/"))
    return found


def _id(text: str) -> str | None:
    return text if text.strip("0") else None
