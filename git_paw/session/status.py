"""`status`: a session as git and tmux show it now. The fields are those of `status --json`."""

from msgspec import Struct

from git_paw import process
from git_paw.agents.activity import State, is_stuck, state_of
from git_paw.errors import PawError
from git_paw.git import branches
from git_paw.git.changes import changes
from git_paw.git.repo import Repo
from git_paw.session.reconcile import reading
from git_paw.session.state import mail, record
from git_paw.session.state.live import Live, Status, status_of
from git_paw.session.state.record import Agent


class BrokerStatus(Struct):
    url: str
    token_file: str


class AgentStatus(Struct):
    branch: str
    agent_id: str
    cli: str
    worktree_path: str
    pane_id: str | None
    state: State
    check_pane: bool  # Long in `starting`, so likely at a question of the CLI's own.
    exit_code: int | None
    report: str | None
    report_message: str | None
    dirty: int | None  # None, like the counts below: git cannot tell.
    ahead: int | None
    behind: int | None


class SessionStatus(Struct):
    session: str
    status: Status
    tmux_running: bool
    repo_path: str
    broker: BrokerStatus | None
    supervisor: State | None
    worktrees: list[AgentStatus]


def status(repo: Repo) -> SessionStatus | None:
    opened = reading(repo)
    if opened is None:
        return None
    session, live = opened
    broker = None
    if session.broker_url and live.running:
        broker = BrokerStatus(session.broker_url, str(record.token_file(repo)))
    reports = mail.reports(repo, session)
    return SessionStatus(
        session=session.name,
        status=status_of(session, live),
        tmux_running=live.running,
        repo_path=session.root,
        broker=broker,
        supervisor=state(repo, live, record.SUPERVISOR) if session.supervisor_cli else None,
        worktrees=process.parallel(
            lambda agent: _agent(repo, live, agent, reports.get(agent.id)), session.roster
        ),
    )


def state(repo: Repo, live: Live, name: str) -> State:
    return state_of(record.agent_dir(repo, name), live.panes.get(name))


def _agent(repo: Repo, live: Live, agent: Agent, report: mail.Report | None) -> AgentStatus:
    pane = live.panes.get(agent.id)
    try:
        dirty = len(changes(agent.worktree).dirty)
    except PawError:
        dirty = None
    counts = agent.base_ref and branches.ahead_behind(repo, agent.branch, agent.base_ref)
    counts = counts or branches.ahead_behind(repo, agent.branch, agent.base_commit)
    return AgentStatus(
        branch=agent.branch,
        agent_id=agent.id,
        cli=agent.cli,
        worktree_path=agent.path,
        pane_id=pane.id if pane else None,
        state=(now := state(repo, live, agent.id)),
        check_pane=is_stuck(record.agent_dir(repo, agent.id), now),
        exit_code=pane.exit_code if pane else None,
        report=report.status if report else None,
        report_message=report.message if report else None,
        dirty=dirty,
        ahead=counts[0] if counts else None,
        behind=counts[1] if counts else None,
    )
