"""`prune`: remove the agents whose work has landed."""

import contextlib

from msgspec import Struct

from git_paw import process
from git_paw.config import Config
from git_paw.files import exists
from git_paw.git import branches, history, merging
from git_paw.git.repo import Repo
from git_paw.git.unsaved import unsaved
from git_paw.session.reconcile import Opened, editing, reading, required
from git_paw.session.removal import disposal, guard
from git_paw.session.removal.disposal import Outcome
from git_paw.session.remove import remove_agents
from git_paw.session.state import mail
from git_paw.session.state.record import Agent
from git_paw.session.status import state


class Kept(Struct):
    branch: str
    agent_id: str
    reason: str


class Pruned(Struct):
    dry_run: bool
    removed: list[Outcome]
    kept: list[Kept]


def prune(repo: Repo, config: Config, *, dry_run: bool = False) -> Pruned:
    with contextlib.ExitStack() as stack:
        opened = required(reading(repo) if dry_run else stack.enter_context(editing(repo)))
        agents = opened.session.roster
        done: set[str] = set()
        for base in {agent.base_ref for agent in agents}:  # Another's base does not count.
            done |= disposal.landed_agents(repo, [a for a in agents if a.base_ref == base])
        reasons = process.parallel(lambda agent: _why_it_stays(repo, opened, agent, done), agents)
        judged = list(zip(agents, reasons, strict=True))
        kept = [Kept(agent.branch, agent.id, reason) for agent, reason in judged if reason]
        going = [agent for agent, reason in judged if not reason]
        if dry_run or not going:
            return Pruned(dry_run, [Outcome(a.branch, a.id, a.path) for a in going], kept)
        return Pruned(dry_run, remove_agents(repo, config, opened, going), kept)


def has_commits(repo: Repo, agent: Agent) -> bool:
    """Whether its branch has work of its own, landed or not. Catching up with the base is none."""
    tip = branches.tip_of(repo, agent.branch)
    if tip is None or merging.is_ancestor(repo, tip, agent.base_commit):
        return False
    return not history.only_followed(repo, agent.branch)


def has_landed(repo: Repo, agent: Agent) -> bool:
    """With nothing left over."""
    return bool(disposal.landed_agents(repo, [agent])) and not _is_dirty(agent)


def _is_dirty(agent: Agent) -> bool:
    return exists(agent.worktree) and bool(unsaved(agent.worktree).work)


def _why_it_stays(repo: Repo, opened: Opened, agent: Agent, done: set[str]) -> str | None:
    if agent.branch not in done:
        return "its work has not landed"
    if not has_commits(repo, agent):
        return "it has no commits yet"
    now = state(repo, opened.live, agent.id)
    if now in ("starting", "working", "waiting"):
        return f"it is {now}"
    report = mail.reports(repo, opened.session).get(agent.id)
    if now == "running" and report and report.status == "working":  # Its CLI gives no signal.
        return "it reports that it is working"
    try:
        guard.removable(repo, agent)
    except guard.NotOurs as refusal:
        return f"its worktree {refusal.why}"
    return "it has uncommitted work" if _is_dirty(agent) else None
