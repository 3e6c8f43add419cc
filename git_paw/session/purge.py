"""`purge`: end a session and take away everything that it made."""

from typing import NamedTuple

from git_paw import process
from git_paw.config import Config
from git_paw.files import exists
from git_paw.git.repo import Repo
from git_paw.git.unsaved import Unsaved
from git_paw.session import preparing
from git_paw.session.reconcile import editing
from git_paw.session.removal import disposal, halting
from git_paw.session.removal.disposal import Outcome
from git_paw.session.removal.stakes import at_risk
from git_paw.session.state import views
from git_paw.session.state.live import status_of
from git_paw.session.state.record import Agent, Session


class Stake(NamedTuple):
    agent: Agent
    unsaved: Unsaved
    unmerged: bool


class Purged(NamedTuple):
    session: str
    outcomes: list[Outcome]


def at_stake(repo: Repo, session: Session) -> list[Stake]:
    agents = session.roster
    done = disposal.landed_agents(repo, agents)
    found = process.parallel(
        lambda agent: at_risk(repo, agent.worktree) if exists(agent.worktree) else Unsaved([], []),
        agents,
    )
    return [
        Stake(agent, inside, agent.branch not in done)
        for agent, inside in zip(agents, found, strict=True)
    ]


def purge(repo: Repo, config: Config, *, only_stale: bool = False) -> Purged | None:
    """`only_stale` takes a crashed session alone, and leaves every worktree that holds work."""
    with editing(repo, revive=False) as opened:
        if opened is None or (only_stale and status_of(*opened) != "stale"):
            return None
        session = opened.session
        halting.halt_session(repo, *opened)
        stakes = at_stake(repo, session) if only_stale else []
        keep = [stake.agent.id for stake in stakes if stake.unsaved.everything or stake.unmerged]
        preparing.teardown_agents(repo, config, [a for a in session.agents if a.id not in keep])
        days = config.worktree.trash_days
        outcomes = disposal.dispose(repo, session, session.agents, days=days, keep=keep)
        views.erase(repo, session)
        return Purged(session.name, outcomes)


def forget_lost_receipts() -> int:
    """Delete the receipts of sessions whose repositories are gone, and count them."""
    lost = views.lost_receipts()
    for receipt in lost:
        receipt.unlink(missing_ok=True)
    return len(lost)
