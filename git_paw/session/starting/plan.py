"""Checking a whole request for agents, before anything is changed."""

import functools
import logging
import os
from pathlib import Path
from typing import NamedTuple

from git_paw.agents import profiles
from git_paw.broker.listener import free_port
from git_paw.config import Config
from git_paw.errors import PawError, UsageError
from git_paw.files import entries, is_dir
from git_paw.git import branches, worktrees
from git_paw.git.branches import Base, Source
from git_paw.git.repo import Repo
from git_paw.session.state import names
from git_paw.session.state.record import SUPERVISOR, Agent, Session

log = logging.getLogger(__name__)

MAX_AGENTS = 32


class Wanted(NamedTuple):
    branch: str
    cli: str | None = None
    prompt: str | None = None


class Request(NamedTuple):
    agents: list[Wanted]
    cli: str | None = None
    base: str | None = None
    supervisor: bool | None = None
    dry_run: bool = False
    only_add: bool = False  # The session must exist and lack them; its dead agents stay dead.
    rebase: bool = False


class Addition(NamedTuple):
    agent: Agent
    source: Source
    prompt: str | None
    adopted: bool  # Its worktree is one that we made earlier and left.


class Plan(NamedTuple):
    additions: list[Addition]
    base: Base | None


def check_request(request: Request) -> None:
    """What can be refused without asking git."""
    _check_count(len(request.agents))
    seen = set()
    for wanted in request.agents:
        branches.check_name(wanted.branch)
        if wanted.branch in seen:
            raise UsageError(f"the branch {wanted.branch} is named twice", "Name it once.")
        seen.add(wanted.branch)


def new_session(repo: Repo, config: Config, request: Request) -> Session:
    supervised = config.supervisor.enabled if request.supervisor is None else request.supervisor
    if not request.agents and not supervised:
        raise UsageError(
            "there is no session to attach to, and no branch to start one with",
            "Name some: git paw start --branches feat/a,feat/b",
        )
    clis = [wanted.cli for wanted in request.agents] or [config.supervisor.cli]
    own = clis[0] if all(clis) else None
    session = Session(
        uid=names.random_key(),
        name=names.session_name(repo, lambda name: False),
        common_dir=str(repo.common_dir),
        root=str(repo.root),
        cli=request.cli or own or profiles.default_cli(config),
    )
    if supervised:
        session.supervisor_cli = config.supervisor.cli or session.cli
    return session


def plan(repo: Repo, config: Config, session: Session, request: Request) -> Plan:
    new = [wanted for wanted in request.agents if _is_new(session, request, wanted)]
    if not new:
        return Plan([], None)
    _check_count(len(session.agents) + len(new))
    base = branches.resolve_base(repo.here, request.base)
    sources = branches.find_sources(repo, [wanted.branch for wanted in new])
    in_use: dict[str | None, Path] = {}
    if any(source.exists for source in sources.values()):
        in_use = {checkout.branch: checkout.path for checkout in worktrees.checkouts(repo)}
    registered = {found.path: found for found in worktrees.registrations(repo)}
    agents = list(session.agents)

    def taken(own: Path | None, agent_id: str) -> bool:
        path = names.worktree_path(repo, config, agent_id)
        left = path != own and path in registered and registered[path].key is not None
        return left or agent_id in (SUPERVISOR, *(agent.id for agent in agents))

    additions = []
    for wanted in new:
        source, own = sources[wanted.branch], in_use.get(wanted.branch)
        agent_id = names.agent_id(wanted.branch, functools.partial(taken, own))
        if own:
            key, path = _adoptable(wanted.branch, own, registered.get(own), agents), own
        else:
            key, path = names.random_key(), names.worktree_path(repo, config, agent_id)
            check_free(path, registered=path in registered)
        agent = Agent(
            id=agent_id,
            key=key,
            branch=wanted.branch,
            path=str(path),
            cli=wanted.cli or request.cli or session.cli,
            base_commit=base.commit,
            base_ref=base.ref if base.ref != branches.HEADS + wanted.branch else None,
            made_at=None if source.exists else source.commit or base.commit,
            port=free_port({agent.port for agent in agents}),
            phase="ready" if own else "adding",
        )
        agents.append(agent)
        additions.append(Addition(agent, source, wanted.prompt, adopted=bool(own)))
    return Plan(additions, base)


def check_free(path: Path, *, registered: bool) -> None:
    if path.is_symlink() or (os.path.lexists(path) and (not is_dir(path) or entries(path))):
        raise PawError(f"{path} is in the way of the worktree", "Move it away, then try again.")
    if registered:
        raise PawError(
            f"git still lists a worktree at {path}, which is missing",
            "Bring that folder back, or drop it with `git worktree remove`.",
        )


def _check_count(number: int) -> None:
    if number > MAX_AGENTS:
        raise PawError(
            f"a session holds at most {MAX_AGENTS} agents, and this would make {number}",
            "Start fewer, or remove some first.",
        )


def _is_new(session: Session, request: Request, wanted: Wanted) -> bool:
    agent = next((agent for agent in session.agents if agent.branch == wanted.branch), None)
    if agent is None:
        return True
    if request.only_add:
        raise PawError(
            f"{agent.branch} already has an agent in this session",
            "If it has exited, `git paw start` launches it again.",
        )
    if wanted.prompt is not None:
        raise PawError(
            f"{agent.branch} already has an agent, which would never see this prompt",
            f"Leave that branch out, and prompt it with: git paw send {agent.id} TEXT",
        )
    if (wanted.cli or request.cli or agent.cli) != agent.cli:
        log.warning(
            "%s stays on %s\nTo change that, remove it with --keep-worktree and add it again",
            agent.branch,
            agent.cli,
        )
    return False


def _adoptable(
    branch: str, path: Path, found: worktrees.Registration | None, agents: list[Agent]
) -> str:
    """The key of the worktree that has `branch` checked out, if it is one that we left."""
    ours = found and found.complete and found.is_at(path)
    if found and ours and found.key and all(agent.key != found.key for agent in agents):
        return found.key
    raise PawError(
        f"the branch {branch} is checked out in {path}",
        "git allows a branch in one worktree only. Switch that one to another branch,\n"
        f"or give the agent a new one: --base {branch} with another name.",
    )
