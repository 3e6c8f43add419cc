"""Taking halted agents' worktrees and branches away, with nothing lost."""

import logging
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from git_paw import process
from git_paw.errors import PawError
from git_paw.files import entries, exists, is_file, remove_if_empty
from git_paw.git import branches, worktrees
from git_paw.git.landed import landed
from git_paw.git.repo import Repo
from git_paw.git.unsaved import Unsaved, unchecked
from git_paw.session.removal import guard, rubbish, trash
from git_paw.session.removal.stakes import at_risk
from git_paw.session.state import record, views
from git_paw.session.state.record import Agent, Session

log = logging.getLogger(__name__)


class Outcome(Struct):
    branch: str
    agent_id: str
    worktree_path: str
    left_because: str | None = None  # Set if the folder is still there.
    trashed: list[str] = []  # What the trash holds that could not be made again.
    expires_at: float | None = None
    branch_deleted: bool = False
    branch_missing: bool = False  # Somebody renamed or deleted it earlier.
    unmerged: bool = False


def dispose(
    repo: Repo, session: Session, agents: list[Agent], *, days: int, keep: Collection[str] = ()
) -> list[Outcome]:
    """Drop `agents` from the session. Those whose ids are in `keep` leave their worktrees."""
    going = [agent for agent in agents if agent.id not in keep]
    found = process.parallel(lambda agent: _inspect(repo, agent), going)
    for agent in going:
        agent.phase = "removing"
    if going:
        record.store(repo, session)

    outcomes = {
        agent.id: Outcome(agent.branch, agent.id, agent.path, "was kept") for agent in agents
    }
    finished = []
    for agent, inside in zip(going, found, strict=True):
        _take_away(repo, agent, inside, days, outcomes[agent.id])
        if not outcomes[agent.id].left_because and not inside.work:
            finished.append(agent)
    done = landed_agents(repo, finished)
    deleted = branches.delete(repo, [a.branch for a in finished if a.made_at and a.branch in done])
    others = [branches.HEADS + agent.branch for agent in going if agent.branch not in deleted]
    missing = set(others) - branches.tips(repo, *others).keys() if others else set()
    for agent in going:
        outcome = outcomes[agent.id]
        outcome.branch_deleted = agent.branch in deleted
        outcome.branch_missing = branches.HEADS + agent.branch in missing
        outcome.unmerged = agent in finished and not (
            agent.branch in done or outcome.branch_missing
        )
    forget(repo, session, agents)
    return list(outcomes.values())


def landed_agents(repo: Repo, agents: list[Agent]) -> set[str]:
    """The branches whose work is all in their base, or in the main checkout's branch."""
    if not agents:
        return set()
    targets = {agent.base_ref for agent in agents if agent.base_ref}
    if current := branches.current(repo.common_dir):
        targets.add(branches.HEADS + current)
    return landed(repo, [agent.branch for agent in agents], sorted(targets))


def undo_adding(repo: Repo, session: Session, agents: list[Agent]) -> None:
    """Take back what was made for `agents`. Somebody may have worked there already."""
    for agent in agents:
        found = worktrees.find(repo, agent.key)
        if found and not found.complete and _is_bare(agent):
            (agent.worktree / ".git").unlink(missing_ok=True)
            remove_if_empty(agent.worktree)
            rubbish.discard(repo, found.admin)
        elif found:
            clear_away(
                repo,
                agent,
                None if found.complete else _inspect_half_made(repo, agent, found.admin),
            )
        else:  # git makes the folder just before it would know to clear it away on a signal.
            remove_if_empty(agent.worktree)
    unused = [a for a in agents if a.made_at and branches.is_unused(repo, a.branch, a.made_at)]
    branches.delete(repo, [agent.branch for agent in unused])
    forget(repo, session, agents)


def clear_away(repo: Repo, agent: Agent, inside: Unsaved | None = None) -> None:
    """Take away a worktree that an unfinished command left."""
    outcome = Outcome(agent.branch, agent.id, agent.path)
    _take_away(repo, agent, inside or _inspect(repo, agent), trash.DAYS, outcome)
    if outcome.trashed:
        log.info("What it held is in the trash: git paw restore %s", agent.id)


def forget(repo: Repo, session: Session, agents: list[Agent]) -> None:
    session.agents = [agent for agent in session.agents if agent not in agents]
    views.save(repo, session)
    for agent in agents:
        shutil.rmtree(record.agent_dir(repo, agent.id), ignore_errors=True)


def _is_bare(agent: Agent) -> bool:
    """Registered, but nothing is checked out yet."""
    return all(item.name == ".git" and is_file(item) for item in entries(agent.worktree))


def _inspect(repo: Repo, agent: Agent) -> Unsaved:
    try:
        found = guard.removable(repo, agent)
    except guard.NotOurs:
        return Unsaved([], [])  # It will be left where it is.
    if found and not (found.complete and exists(agent.worktree)):
        # Even with the folder gone, its index or HEAD may be all that still holds some work.
        try:
            worktrees.refill(found, agent.worktree)
        except PawError as error:
            return unchecked(error)
    return at_risk(repo, agent.worktree) if found else Unsaved([], [])


def _inspect_half_made(repo: Repo, agent: Agent, admin: Path) -> Unsaved:
    """The checkout is not run to its end, since it may be what hung or failed."""
    try:
        worktrees.mend(admin, agent.worktree)
    except (PawError, OSError) as error:
        return unchecked(error)
    work, ignored = at_risk(repo, agent.worktree)
    # A file that is not there is not written yet. A remark is in brackets.
    return Unsaved([x for x in work if x[0] == "(" or os.path.lexists(agent.worktree / x)], ignored)


def _take_away(repo: Repo, agent: Agent, inside: Unsaved, days: int, outcome: Outcome) -> None:
    try:
        found = guard.removable(repo, agent)
    except guard.NotOurs as refusal:
        outcome.left_because = refusal.why
        return
    outcome.left_because = None
    if found and inside.everything:
        if not found.complete:
            worktrees.mark_complete(found.admin)  # The trash's lock would wipe out its key.
        entry = trash.put(repo, agent, found.admin, inside.everything, days)
        outcome.trashed, outcome.expires_at = inside.everything, entry.expires_at
    elif found:
        if exists(agent.worktree):
            rubbish.discard(repo, agent.worktree)
        rubbish.discard(repo, found.admin)
