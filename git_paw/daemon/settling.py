"""Settling each new worktree's index once, so that `status` need not hash its files."""

import contextlib
import time

from git_paw.daemon.context import Context
from git_paw.errors import PawError
from git_paw.git import worktrees
from git_paw.git.settle import settle


def run(context: Context) -> None:
    settled: set[str] = set()
    while True:
        new = [agent for agent in context.roster() if agent.key not in settled]
        time.sleep(1)  # git distrusts the files of the index's own second.
        for agent in new:
            settled.add(agent.key)
            found = worktrees.find(context.repo, agent.key)
            if found and found.is_at(agent.worktree):
                with contextlib.suppress(PawError, OSError):  # It was removed meanwhile.
                    settle(agent.worktree, found.admin)
