"""An agent's work, committed or not, against the commit where it left its base."""

from msgspec import Struct

from git_paw.errors import PawError
from git_paw.files import is_dir
from git_paw.git import command as git
from git_paw.git import diff
from git_paw.git.repo import Repo
from git_paw.session.reconcile import reading, required
from git_paw.session.state.record import Agent


class FileStat(Struct):
    path: str
    renamed_from: str | None
    insertions: int
    deletions: int
    binary: bool


class Stat(Struct):
    base: str  # The merge base.
    files: list[FileStat]
    insertions: int
    deletions: int


def locate(repo: Repo, name: str) -> Agent:
    """The agent with this branch or id, whose folder is there."""
    agent = required(reading(repo)).session.find(name)
    if not is_dir(agent.worktree):
        raise PawError(
            f"the worktree of {agent.branch} is missing: {agent.path}",
            "`git paw start` checks it out again.",
        )
    return agent


def patch(repo: Repo, agent: Agent, *, binary: bool = False) -> str:
    """The files' own bytes, so pass it through `text.printable` to show it.

    `binary` includes the contents of binary files, which `git apply` needs.
    """
    options = ["--unified=3", *["--binary"] * binary]
    return diff.against(repo, agent.worktree, _base(agent), *options)


def stat(repo: Repo, agent: Agent) -> Stat:
    base = _base(agent)
    items = iter(git.fields(diff.against(repo, agent.worktree, base, "--numstat", "-z")))
    files = []
    for item in items:
        added, deleted, path = item.split("\t", 2)
        former = None if path else next(items)
        counts = (0, 0) if added == "-" else (int(added), int(deleted))
        files.append(FileStat(path or next(items), former, *counts, binary=added == "-"))
    return Stat(base, files, sum(f.insertions for f in files), sum(f.deletions for f in files))


def _base(agent: Agent) -> str:
    bases = filter(None, (agent.base_ref, agent.base_commit))
    return diff.merge_base(agent.worktree, *bases) or agent.base_commit
