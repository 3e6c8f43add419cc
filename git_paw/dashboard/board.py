"""What the dashboard knows of a session. Looking changes nothing and takes no lock."""

from typing import NamedTuple

from git_paw.agents.activity import State, is_stuck
from git_paw.git.repo import Repo
from git_paw.landing.finished import verdicts
from git_paw.session.state import mail, record
from git_paw.session.state.live import Live, Status, look, status_of
from git_paw.session.state.mail import Report
from git_paw.session.state.record import SUPERVISOR, Agent, Session
from git_paw.session.status import state


class Row(NamedTuple):
    name: str  # The agent's id, or `supervisor`.
    branch: str
    cli: str
    state: State
    check_pane: bool
    exit_code: int | None
    report: Report | None  # A `done` gives way to what came of it: `landed` or `returned`.
    question: str | None
    agent: Agent | None  # None: the supervisor.


class Board(NamedTuple):
    session: Session
    live: Live
    status: Status
    rows: list[Row]


def board(repo: Repo) -> Board:
    session = record.required(repo)
    live = look(session)
    reports, questions = mail.reports(repo, session), mail.questions(repo, session)
    if any(report.status == "done" for report in reports.values()):
        for name, verdict in verdicts(repo, session).items():
            if name in reports:
                reports[name] = reports[name]._replace(status=verdict)

    def row(name: str, branch: str, cli: str, agent: Agent | None) -> Row:
        code = live.panes[name].exit_code if name in live.panes else None
        now = state(repo, live, name)
        stuck = is_stuck(record.agent_dir(repo, name), now)
        return Row(
            name, branch, cli, now, stuck, code, reports.get(name), questions.get(name), agent
        )

    rows = [row(agent.id, agent.branch, agent.cli, agent) for agent in session.roster]
    if session.supervisor_cli:
        rows.append(row(SUPERVISOR, SUPERVISOR, session.supervisor_cli, None))
    return Board(session, live, status_of(session, live), rows)
