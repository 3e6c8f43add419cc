"""Branch names, where a branch comes from, and making and deleting them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.git import command as git
from git_paw.git.repo import Repo, settings

HEADS = "refs/heads/"
MAX_NAME_BYTES = 200
_CREATED = "git-paw: created"

# git-check-ref-format's rules, here to save a process for each branch.
_INVALID = re.compile(
    r"^$|^-|^HEAD$|^@$|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^/|[/.]$|(^|/)\.|\.lock(/|$)"
)


class Base(NamedTuple):
    commit: str
    ref: str | None  # The full name, if it is a branch.

    @property
    def label(self) -> str:
        return f"{short(self.ref)} ({self.commit[:7]})" if self.ref else self.commit[:7]


class Source(NamedTuple):
    """Where a wanted branch comes from."""

    exists: bool
    commit: str | None = None  # None: it is new, and starts at the base.
    upstream: str | None = None


def short(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes)/", "", ref)


def check_name(branch: str) -> None:
    if re.search("[\ud800-\udfff]", branch):
        raise PawError(
            f"{branch!r} is not a valid branch name: it is not UTF-8",
            "Use a name in ASCII, or type it in a terminal that is set to UTF-8.",
        )
    if _INVALID.search(branch):
        raise PawError(
            f"{branch!r} is not a valid branch name",
            "Use one like feat/login: no space, no leading dash, none of ~^:?*[\\ or `..`.",
        )
    if len(branch.encode()) > MAX_NAME_BYTES:
        raise PawError(f"the branch name {branch[:30]}… is too long", "Use at most 200 bytes.")


def resolve_base(cwd: Path, name: str | None) -> Base:
    """The commit that `name` stands for; without one, the commit where the user stands."""
    rev = name or "HEAD"
    found = None
    if not rev.startswith("-"):
        found = git.read(
            cwd, "rev-parse", f"{rev}^{{commit}}", "--symbolic-full-name", rev, "--", ok=None
        )
    if (
        found is None
        or found.code
        or not re.match("[0-9a-f]{40,}\n(refs/.*\n|HEAD\n)?--\n$", found.out)
    ):
        if name is None:
            raise PawError(
                "this repository has no commit yet, so there is nothing to branch from",
                "Make one: git commit --allow-empty -m 'Start'",
            )
        raise PawError(f"the base {name!r} names no commit", "Give a branch, a tag or a commit id.")
    commit, ref = found.out.split("\n")[:2]
    return Base(commit, ref if ref.startswith((HEADS, "refs/remotes/")) else None)


def current(git_dir: Path) -> str | None:
    """The branch of the worktree with this git directory. None if its HEAD is detached."""
    ref = git.read(git_dir, "--git-dir=.", "symbolic-ref", "-q", "HEAD", ok=(0, 1))
    return ref.out.removesuffix("\n").removeprefix(HEADS) or None


def tips(repo: Repo, *patterns: str) -> dict[str, str]:
    """The commit of each ref at or below `patterns`, by full name."""
    listed = git.read(repo.root, "for-each-ref", "--format=%(refname) %(objectname)", *patterns)
    return {
        ref: commit
        for ref, _, commit in (line.rpartition(" ") for line in listed.out.split("\n")[:-1])
    }


def tip_of(repo: Repo, branch: str) -> str | None:
    return tips(repo, HEADS + branch).get(HEADS + branch)


def recent(repo: Repo) -> list[str]:
    """The names of local and remote branches, the one with the newest commit first."""
    order = ("--sort=-committerdate", "--format=%(refname)", HEADS, "refs/remotes/")
    refs = git.read(repo.root, "for-each-ref", *order).out.split("\n")[:-1]
    names = dict.fromkeys(re.sub("^refs/(heads|remotes/[^/]+)/", "", ref) for ref in refs)
    return [name for name in names if name != "HEAD"]


def find_sources(repo: Repo, branches: list[str]) -> dict[str, Source]:
    """For each name: the local branch, else its namesake on the one remote, else a new one."""
    patterns = {HEADS + branch.split("/")[0] for branch in branches}
    refs = tips(repo, *patterns, *(f"refs/remotes/*/{branch}" for branch in branches))
    taken = {short(ref) for ref in refs if ref.startswith(HEADS)} | set(branches)
    sources = {}
    for branch in branches:
        if commit := refs.get(HEADS + branch):
            sources[branch] = Source(True, commit)
            continue
        for other in taken:
            if other.startswith(f"{branch}/") or branch.startswith(f"{other}/"):
                raise PawError(
                    f"git cannot have both the branches {branch} and {other}",
                    f"Choose another name for {branch}.",
                )
        remote = [
            ref for ref in refs if re.fullmatch(f"refs/remotes/[^/]+/{re.escape(branch)}", ref)
        ]
        if len(remote) > 1:
            chosen = f"refs/remotes/{settings(repo).get('checkout.defaultremote')}/{branch}"
            if chosen not in remote:
                raise PawError(
                    f"{branch} exists on several remotes: {', '.join(map(short, remote))}",
                    f"Choose one first: git branch --track {branch} {short(remote[0])}",
                )
            remote = [chosen]
        sources[branch] = Source(False, refs[remote[0]], remote[0]) if remote else Source(False)
    return sources


def create(repo: Repo, commits: dict[str, str]) -> None:
    """Make all of these branches or none. They track nothing, so a push cannot land on the base."""
    if commits:
        orders = "".join(f"create {HEADS}{name} {commit}\n" for name, commit in commits.items())
        options = ("--create-reflog", "-m", _CREATED, "--stdin")
        git.write(repo.root, "update-ref", *options, stdin=os.fsencode(orders))


def is_unused(repo: Repo, branch: str, commit: str) -> bool:
    """Whether `create` made this branch at `commit`, and nothing has happened to it since."""
    walk = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs")
    log = git.read(repo.root, *walk, HEADS + branch, "--", ok=None).out
    return log == f"{commit} {_CREATED}\n"


def track(repo: Repo, branch: str, upstream: str) -> None:
    git.write(repo.root, "branch", f"--set-upstream-to={upstream}", branch)


def delete(repo: Repo, branches: list[str]) -> list[str]:
    """Delete these and return those that went. git keeps any that a worktree is using."""
    if not branches or not git.write(repo.root, "branch", "-D", "--", *branches, ok=None).code:
        return branches
    left = tips(repo, *(HEADS + branch for branch in branches))
    return [branch for branch in branches if HEADS + branch not in left]


def ahead_behind(repo: Repo, branch: str, base: str) -> tuple[int, int] | None:
    span = f"{HEADS}{branch}...{base}"
    counted = git.read(repo.root, "rev-list", "--left-right", "--count", span, "--", ok=None)
    if counted.code:
        return None
    ahead, behind = counted.out.split()
    return int(ahead), int(behind)
