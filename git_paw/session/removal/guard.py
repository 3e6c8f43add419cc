"""The one guard on every path that deletes or moves a worktree."""

import os

from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git import worktrees
from git_paw.git.repo import Repo
from git_paw.git.worktrees import Registration
from git_paw.session.removal.rubbish import mount_in
from git_paw.session.state.record import Agent


class NotOurs(PawError):
    def __init__(self, agent: Agent, why: str, fix: str) -> None:
        super().__init__(
            f"{agent.path} {why}",
            f"{fix}\nOr leave the folder as it is: git paw remove --keep-worktree {agent.id}",
        )
        self.why = why


def registration_of(repo: Repo, agent: Agent) -> Registration | None:
    """The registration that matches the agent's folder in both directions.

    A missing folder passes, and gives None if git has forgotten it too.
    """
    found = worktrees.find(repo, agent.key)
    if not os.path.lexists(agent.path):
        if found and not exists(agent.worktree.parent) and repo.root not in agent.worktree.parents:
            raise NotOurs(agent, "is out of reach", "Mount its drive, or make the folder above it.")
        return found if found and found.path == agent.worktree else None
    if found is None or agent.worktree == repo.root or not found.is_at(agent.worktree):
        raise NotOurs(
            agent,
            "is not the worktree that git-paw made there",
            "If you moved it or its .git file is gone, run `git worktree repair`.",
        )
    return found


def removable(repo: Repo, agent: Agent) -> Registration | None:
    """`registration_of`, for a worktree that we may also take away."""
    found = registration_of(repo, agent)
    if found and found.complete and found.lock is not None:
        raise NotOurs(agent, "is locked", "Unlock it with `git worktree unlock`.")
    for other in (repo.common_dir, *(each.path for each in worktrees.registrations(repo))):
        if other and agent.worktree in other.parents and exists(other):
            raise NotOurs(agent, f"holds another worktree, {other}", "Move or remove that first.")
    if point := mount_in(agent.worktree):
        raise NotOurs(agent, f"holds a mount point, {point}", "Unmount that first.")
    return found
