"""Making the branches and worktrees of new agents, and the lost ones of old agents."""

import itertools
import logging
import os
import time

from git_paw import process
from git_paw.config import Config
from git_paw.git import branches, worktrees
from git_paw.git.repo import Repo
from git_paw.session import preparing
from git_paw.session.removal import guard
from git_paw.session.starting.plan import Addition
from git_paw.session.state import views
from git_paw.session.state.record import Agent
from git_paw.text import count

log = logging.getLogger(__name__)

# Quicker work needs no progress.
_QUIET_SECONDS = 1


def create(repo: Repo, config: Config, additions: list[Addition]) -> None:
    agents = [addition.agent for addition in additions if not addition.adopted]
    if not agents:
        return
    log.info("Checking out %s", count(len(agents), "worktree"))
    branches.create(repo, {agent.branch: agent.made_at for agent in agents if agent.made_at})
    for addition in additions:
        if addition.source.upstream:
            branches.track(repo, addition.agent.branch, addition.source.upstream)
    if config.worktree_placement == "child":
        views.ignored_dir(repo, "worktrees")
    _add(repo, config, agents)


def recover(repo: Repo, config: Config, agents: list[Agent]) -> list[Agent]:
    """Those of `agents` that can be launched, once missing folders are made again."""
    usable = []
    for agent in agents:
        try:
            found = guard.registration_of(repo, agent)
        except guard.NotOurs as refusal:
            log.warning("%s is not launched: %s\n%s", agent.branch, refusal.cause, refusal.remedy)
            continue
        if not os.path.lexists(agent.path) or (found and not found.complete):
            if found and found.complete and found.lock is not None:
                log.warning("%s is not launched: %s is locked and absent", agent.branch, agent.path)
                continue
            log.warning("%s was missing, and is checked out again", agent.path)
            if found:
                worktrees.refill(found, agent.worktree)
                preparing.copy_files(repo, config, agent.worktree)
            else:
                if not branches.tips(repo, branches.HEADS + agent.branch):
                    branches.create(repo, {agent.branch: agent.base_commit})
                _add(repo, config, [agent])
        usable.append(agent)
    return usable


def _add(repo: Repo, config: Config, agents: list[Agent]) -> None:
    how = worktrees.filling(repo, len(agents))
    began, done = time.monotonic(), itertools.count(1)

    def add(agent: Agent) -> None:
        worktrees.add(repo, agent.worktree, agent.branch, agent.key, how)
        number = next(done)
        if time.monotonic() - began > _QUIET_SECONDS:
            log.info("  %s is checked out (%d of %d)", agent.branch, number, len(agents))

    process.parallel(add, agents)
    preparing.copy_files(repo, config, *(agent.worktree for agent in agents))
