"""`start --rebase`: each branch is rebased in its own worktree, before its agent launches."""

import logging

from git_paw.errors import PawError
from git_paw.git import branches, rebase, worktrees
from git_paw.git.branches import Base
from git_paw.git.repo import Repo
from git_paw.git.unsaved import unsaved
from git_paw.session.removal import guard
from git_paw.session.starting.plan import Plan
from git_paw.session.state.record import Agent, Session

log = logging.getLogger(__name__)


def bring_up(
    repo: Repo, session: Session, planned: Plan, resting: list[Agent], named: str | None
) -> None:
    """`resting` are the older agents about to be launched. Without `named`, each has its base."""
    base = branches.resolve_base(repo.here, named) if named else None
    new = {addition.agent.id: addition for addition in planned.additions}
    tips = branches.tips(repo, *{a.base_ref for a in session.agents if a.base_ref} or ["HEAD"])
    for agent in session.agents:
        own = Base(tips[agent.base_ref], agent.base_ref) if agent.base_ref in tips else None
        addition = new.get(agent.id)
        target = planned.base if addition else base or own
        if addition and not (addition.source.exists or addition.source.upstream):
            continue
        try:
            if not addition and agent not in resting:
                raise PawError("its agent is running")
            if target is None:
                raise PawError("it has no base branch; name one with --base")
            _rebase(repo, agent, target, fresh=bool(addition and not addition.adopted))
        except PawError as error:
            log.warning("%s is not rebased, and stays as it was: %s", agent.branch, error.cause)


def _rebase(repo: Repo, agent: Agent, base: Base, *, fresh: bool) -> None:
    found = guard.registration_of(repo, agent)
    before, branch = worktrees.head(found.admin) if found else (None, None)
    if before is None or branch != agent.branch:
        raise PawError("its worktree is not on that branch")
    if not rebase.is_behind(agent.worktree, base.commit):
        return
    if not fresh and unsaved(agent.worktree).work:
        raise PawError("it has uncommitted work")
    rebase.onto(agent.worktree, base.commit)
    log.info("Rebased %s onto %s; it was at %s", agent.branch, base.label, before[:7])
    agent.base_commit = base.commit
    if base.ref != branches.HEADS + agent.branch:
        agent.base_ref = base.ref
    if agent.made_at == before and found:  # It still has no commit of its agent's.
        agent.made_at = worktrees.head(found.admin)[0]
