"""`wait`: blocking until agents reach a state."""

import logging
import time
from collections.abc import Collection
from typing import NamedTuple, get_args

from git_paw.agents.activity import State
from git_paw.errors import PawError, UsageError
from git_paw.git.repo import Repo
from git_paw.session.state import mail, record
from git_paw.session.state.live import look
from git_paw.session.status import state
from git_paw.session.talking import steering

log = logging.getLogger(__name__)

# With no wish, any state in which the agent does nothing more by itself.
RESTING = ("idle", "waiting", "exited", "stopped")
_REPORTS = ("done", "blocked")
CHOICES = (*get_args(State), *_REPORTS)
_ENDED = ("exited", "stopped")


class Waited(NamedTuple):
    states: dict[str, State]
    reports: dict[str, str]  # Those that were waited for, and came.
    pending: list[str]  # Those that have not got there.
    timed_out: bool


def wait(repo: Repo, agents: list[str], until: Collection[str], timeout: float | None) -> Waited:
    """Returns once each agent has been in a state of `until`, or has ended without."""
    if unknown := [word for word in until if word not in CHOICES]:
        raise UsageError(f"{unknown[0]!r} is not a state", f"Use one of:\n  {', '.join(CHOICES)}")
    session = record.required(repo)
    names = [steering.pane_name(session, name) for name in agents]
    pending = list(dict.fromkeys(names or (agent.id for agent in session.roster)))
    by_report = any(word in _REPORTS for word in until)
    if by_report and session.status != "stopped" and not session.broker_url:
        raise PawError("without the broker, agents cannot report", "Wait for a state such as idle.")
    states: dict[str, State] = {}
    reported: dict[str, str] = {}
    # With no timeout, nothing else would explain a wait that never ends.
    explain = timeout is None and set(until) <= set(RESTING) and "idle" in (until or RESTING)
    began, pause = time.monotonic(), 0.02
    while True:
        live = look(session)
        states |= {name: state(repo, live, name) for name in pending}
        # After the states, so that the last word of an agent that has exited is not missed.
        reports = mail.reports(repo, session) if by_report else {}
        for name in pending:
            report = reports.get(name)
            if report and report.status in until and not steering.is_outdated(repo, name, report):
                reported[name] = report.status
        pending = [
            name
            for name in pending
            if states[name] not in (until or RESTING) and name not in reported
        ]
        late = timeout is not None and time.monotonic() - began >= timeout
        hopeless = all(states[name] == "stopped" for name in pending) or (
            "stopped" not in until and all(states[name] in _ENDED for name in pending)
        )
        if hopeless or late:
            return Waited(states, reported, pending, not hopeless)
        if explain and (silent := [name for name in pending if states[name] == "running"]):
            explain = False
            log.warning(
                "%s is never idle, since its CLI gives no signal\n"
                "This waits until it exits. To wait for its report: git paw wait --until done",
                silent[0],
            )
        time.sleep(pause := min(pause * 1.3, 0.25))
