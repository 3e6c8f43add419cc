"""`start` and `add`: check the request, write the intent, make worktrees, launch."""

import contextlib
import copy
import logging
import os
import shutil
import socket
from typing import NamedTuple

from git_paw import lifetime, process
from git_paw.agents import profiles
from git_paw.agents.profiles import Profile
from git_paw.broker import listener, place
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session.reconcile import Opened, editing
from git_paw.session.starting import checkout, gate, orders, windows
from git_paw.session.starting.plan import Plan, Request, check_request, new_session, plan
from git_paw.session.state import keeper, record, views
from git_paw.session.state.live import Live, look, note_panes, status_of
from git_paw.session.state.record import DASHBOARD, SUPERVISOR, Agent, Session
from git_paw.tmux.server import Server, default_socket
lazy from git_paw.session.removal import disposal, halting
lazy from git_paw.session.removal.halting import halt_session
lazy from git_paw.session.starting.rebasing import bring_up

log = logging.getLogger(__name__)


class Started(NamedTuple):
    session: Session
    live: Live
    plan: Plan
    launched: list[str]  # Agent ids, and `supervisor`.
    was_running: bool


def start(repo: Repo, config: Config, request: Request) -> Started:
    check_request(request)
    if not shutil.which("tmux"):
        raise process.NotInstalled("tmux")
    with contextlib.ExitStack() as stack:
        bound = listener.handed_over()
        if bound:
            stack.enter_context(bound)
        if request.dry_run:
            session = record.load(repo)
            opened = Opened(session, look(session)) if session else None
        else:
            opened = stack.enter_context(editing(repo))
        if opened is None and request.only_add:
            raise record.NoSession
        session = opened.session if opened else new_session(repo, config, request)
        live = opened.live if opened else look(session)
        before = copy.deepcopy(session) if opened else None

        planned = plan(repo, config, session, request)
        _choose_supervisor(config, session, live, request)
        session.agents += [addition.agent for addition in planned.additions]
        clis = _to_launch(config, session, live, planned, request)
        if request.dry_run:
            return Started(session, live, planned, list(clis), live.running)
        if clis:
            gate.require(config, session, live)
        if not live.running and not bound and config.broker.enabled:
            bound = stack.enter_context(listener.listen(config.broker.bind, config.broker.port))
        return _carry_out(
            repo, config, Opened(session, live), before, request, planned, clis, bound
        )


def launch(
    repo: Repo, config: Config, opened: Opened, agents: list[Agent], clis: dict[str, Profile]
) -> Live:
    """Open the panes of `agents`, and the supervisor's if `clis` has it, then save."""
    session, live = opened
    commands = {}
    if SUPERVISOR in clis:
        commands[SUPERVISOR] = orders.for_supervisor(repo, config, session, clis[SUPERVISOR])
        if config.supervisor.dashboard and not live.is_alive(DASHBOARD):
            commands[DASHBOARD] = orders.for_dashboard(repo, session)
    for agent in agents:
        commands[agent.id] = orders.for_agent(repo, config, session, agent, clis[agent.id])
    if commands:
        live = windows.open_panes(repo, config, session, live, commands)
    note_panes(session, live)
    views.save(repo, session)
    return live


def _choose_supervisor(config: Config, session: Session, live: Live, request: Request) -> None:
    if request.supervisor and not session.supervisor_cli:
        session.supervisor_cli = config.supervisor.cli or request.cli or session.cli
    elif request.supervisor is False and SUPERVISOR not in live.panes:
        session.supervisor_cli = None


def _to_launch(
    config: Config, session: Session, live: Live, planned: Plan, request: Request
) -> dict[str, Profile]:
    """The CLI of each pane that is to be launched."""
    wanted = {agent.id: agent.cli for agent in session.agents}
    if session.supervisor_cli:
        wanted[SUPERVISOR] = session.supervisor_cli
    if not wanted:
        raise PawError(
            "this session has no agents left", "Name some: git paw start --branches BRANCH,..."
        )
    if request.only_add and live.running:
        wanted = {addition.agent.id: addition.agent.cli for addition in planned.additions}
    wanted = {name: cli for name, cli in wanted.items() if not live.is_alive(name)}
    found = {cli: profiles.require(cli, config) for cli in dict.fromkeys(wanted.values())}
    return {name: found[cli] for name, cli in wanted.items()}


def _carry_out(
    repo: Repo,
    config: Config,
    opened: Opened,
    before: Session | None,
    request: Request,
    planned: Plan,
    clis: dict[str, Profile],
    bound: socket.socket | None,
) -> Started:
    session, live = opened
    was_running = live.running
    new = [addition.agent for addition in planned.additions]
    # The daemon loads while git works, unless it would take a core from the checkouts.
    spare_core = len(new) < (os.process_cpu_count() or 1)
    try:
        if not was_running:
            live = _prepare_to_run(repo, opened, before, bound)
        session.status = "active"
        record.store(repo, session)
        if not was_running and spare_core:
            keeper.start(repo, session, bound)
        elif was_running and not keeper.is_running(repo):
            keeper.revive(repo, session)
        for addition in planned.additions:
            shutil.rmtree(record.agent_dir(repo, addition.agent.id), ignore_errors=True)
            if addition.prompt is not None:
                orders.keep_prompt(repo, addition.agent.id, addition.prompt)
        checkout.create(repo, config, planned.additions)
        old = checkout.recover(
            repo, config, [a for a in session.agents if a.id in clis and a not in new]
        )
        if request.rebase:
            bring_up(repo, session, planned, old, request.base)
        if new:
            for agent in new:
                agent.phase = "ready"
            record.store(repo, session)
        live = launch(repo, config, Opened(session, live), old + new, clis)
        if not live.running:
            raise PawError("no agent could be launched", "Mend what is named above.")
        if not was_running and not spare_core:
            keeper.start(repo, session, bound)
    except BaseException:
        _undo(repo, session, before, planned, was_running)
        raise
    return Started(session, live, planned, [n for n in clis if n in live.panes], was_running)


def _prepare_to_run(
    repo: Repo, opened: Opened, before: Session | None, bound: socket.socket | None
) -> Live:
    """Point a session that is not running at the caller's tmux server and a new broker."""
    session, live = opened
    if before and (status_of(session, live) == "stale" or keeper.is_running(repo)):
        halt_session(repo, session, live)  # What outlived the crash would run twice.
    session.broker_url = listener.url_of(bound) if bound else None
    keeper.new_token(repo)
    if place.is_too_deep(repo.state_dir):
        log.warning("%s\n%s", *place.TOO_DEEP)
    if session.socket == default_socket():
        return live
    session.socket = default_socket()
    return look(session)


def _undo(
    repo: Repo,
    session: Session,
    before: Session | None,
    planned: Plan,
    was_running: bool,
) -> None:
    # Whatever fails here, the next command settles; the first error is the one to report.
    with lifetime.undisturbed(), contextlib.suppress(PawError, OSError):
        made = [addition.agent for addition in planned.additions if not addition.adopted]
        adopted = [addition.agent for addition in planned.additions if addition.adopted]
        try:
            live = look(session)
        except PawError:
            live = Live(Server(), [], {}, None)
        if was_running:
            halting.halt_agents(repo, session, live, [agent.id for agent in made + adopted])
        else:
            halting.halt_session(repo, session, live)
        session.supervisor_cli = before.supervisor_cli if before else None
        session.agents = [agent for agent in session.agents if agent not in adopted]
        if made:
            disposal.undo_adding(repo, session, made)
        if before:
            views.save(repo, session)
        else:
            views.erase(repo, session)
