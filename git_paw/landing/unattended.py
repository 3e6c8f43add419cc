"""`start --unattended`: land each agent that reports done, until all have landed or are stuck.

It only ever sends mail, so it cannot answer a permission dialog.
"""

import logging
import time
from typing import TextIO

from msgspec import Struct

from git_paw.agents.activity import State
from git_paw.broker.messages import AdvancedMain
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.landing import queue, scratch
from git_paw.landing.finished import finished
from git_paw.landing.patience import Patience
from git_paw.landing.prune import has_commits, has_landed
from git_paw.landing.queue import Landing
from git_paw.session.reconcile import Opened, reading, required
from git_paw.session.state import mail
from git_paw.session.state.record import SUPERVISOR, Agent
from git_paw.session.status import state
from git_paw.session.talking import verbs
from git_paw.text import count, listing, one_line

log = logging.getLogger(__name__)

HAND_BACKS = 3
_LOOK_SECONDS = 1.0  # Mail wakes us at once; a change of state does not.
_REMINDER = (
    "You are idle, and have not reported done since your last change or feedback. "
    "Finish, commit and report done, or else report blocked and say why."
)
_TO_SUPERVISOR = (
    "This is an unattended run: git-paw itself merges each agent that reports done, and hands "
    "failures back. Do not merge unless the user asks. Answer questions, and help the blocked."
)
_STUCK: dict[State, str] = {
    # While `stop` is under way, its agents show as exited.
    "exited": "it exited or was stopped before it reported done",
    "stopped": "it was stopped",
    "waiting": "it is waiting at a dialog, which only you can answer",
    "idle": "it is idle, and has not reported done",
}


class Fate(Struct):
    branch: str
    agent_id: str
    landed: bool = False
    reason: str | None = None  # Why it is stuck.
    hand_backs: int = 0
    last_merge: Landing | None = None


class _Case(Struct):
    fate: Fate
    handled: int = 0  # The last report that was acted on.
    ever_landed: bool = False
    reminded: bool = False
    given_up: bool = False


def require_checks(config: Config) -> None:
    if not config.supervisor.commands():
        raise PawError(
            f"--unattended would land untested work: {scratch.NO_COMMAND}", scratch.CONFIGURE
        )


def run(repo: Repo, config: Config, stream: TextIO | None) -> list[Fate]:
    """Agents that join meanwhile are included. `stream` gets the steps of the checks."""
    return _Wave(repo, config, stream).run()


class _Wave:
    def __init__(self, repo: Repo, config: Config, stream: TextIO | None) -> None:
        self._repo, self._config, self._stream = repo, config, stream
        self._patience = Patience(config.supervisor.patience_seconds)
        self._cases: dict[str, _Case] = {}  # By agent key.
        self._states: dict[str, State] = {}
        self._questions: dict[str, str] = {}
        self._began = mail.head(repo)

    def run(self) -> list[Fate]:
        log.info("Landing each agent that reports done. Ctrl-C leaves them running.")
        if required(reading(self._repo)).session.supervisor_cli:
            # Its brief has it merge. That would test all twice, and hand back without a limit.
            verbs.tell(self._repo, mail.PAW, SUPERVISOR, _TO_SUPERVISOR)
        while opened := reading(self._repo):
            seen = mail.head(self._repo)
            if self._turn(opened):
                break
            mail.wait(self._repo, seen, _LOOK_SECONDS)
            time.sleep(0.05)  # A flood of mail must not keep a core busy.
        self._close_the_removed(opened.session.roster if opened else [])
        return [case.fate for case in self._cases.values()]

    def _turn(self, opened: Opened) -> bool:
        """Do what is due, and say whether the wave is over."""
        session, live = opened
        # States before reports: an agent that reports and then exits has reported.
        self._note_states(opened)
        self._note_questions(opened)
        done = finished(self._repo, session)
        due = []
        for agent in session.roster:
            case = self._cases.setdefault(agent.key, _Case(Fate(agent.branch, agent.id)))
            seq = done.get(agent.id, case.handled)
            # A report from before this run says nothing of the work that is now under way.
            outdated = seq <= self._began and self._states[agent.id] in ("working", "waiting")
            if seq != case.handled and not case.given_up and not outdated:
                due.append((seq, agent))
        if due:
            self._land(*min(due, key=lambda each: each[0]))
            return False

        reports = mail.reports(self._repo, session)
        ended = [
            self._has_ended(opened, a, done.get(a.id), reports.get(a.id)) for a in session.roster
        ]
        if all(ended) and session.supervisor_cli:  # It may be about to get somebody going again.
            busy = self._states[SUPERVISOR] == "working"
            if busy and not all(self._cases[agent.key].fate.landed for agent in session.roster):
                return self._patience.is_over(live, SUPERVISOR, "working", 0)
        return all(ended)

    def _note_states(self, opened: Opened) -> None:
        for name in (SUPERVISOR, *(agent.id for agent in opened.session.roster)):
            now = state(self._repo, opened.live, name)
            if now == "waiting" != self._states.get(name):
                log.warning("%s is waiting at a dialog, which only you can answer", name)
            self._states[name] = now

    def _note_questions(self, opened: Opened) -> None:
        """With no supervisor, this terminal is where somebody may see them."""
        before, self._questions = self._questions, mail.questions(self._repo, opened.session)
        for name, question in self._questions.items():
            if question != before.get(name):
                log.info("%s asks: %s", name, one_line(question))
                if not opened.session.supervisor_cli:
                    log.info("  To answer: git paw tell %s TEXT", name)

    def _land(self, seq: int, agent: Agent) -> None:
        case = self._cases[agent.key]
        fate, case.handled = case.fate, seq
        landing = queue.land(self._repo, self._config, agent, queue.Options(), self._stream)
        fate.last_merge = landing
        fate.landed = landing.status == "landed" or (landing.ok and has_commits(self._repo, agent))
        case.ever_landed |= fate.landed
        if fate.landed:
            fate.reason = None
            log.info("%s has landed on %s", agent.branch, landing.into)
            return
        files = listing(landing.conflicts or landing.uncommitted)
        fate.reason = landing.error or "it reported done with no commits"
        fate.reason += f":\n{files}" * bool(files)
        if landing.status == "blocked" and landing.remedy:
            fate.reason += f"\n{landing.remedy}"
        if landing.status in ("conflict", "failed", "uncommitted"):
            if fate.hand_backs < HAND_BACKS:
                fate.hand_backs += 1
                case.reminded = False
                queue.hand_back(self._repo, landing)
                log.info("%s is handed back: %s", agent.branch, fate.reason)
                return
            case.given_up = True
            fate.reason = f"after {count(HAND_BACKS, 'hand-back')}, {fate.reason}"
        log.warning("%s is stuck: %s", agent.branch, fate.reason)

    def _has_ended(
        self, opened: Opened, agent: Agent, done: int | None, report: mail.Report | None
    ) -> bool:
        """Whether it has landed or is stuck, for now. Its fate says which."""
        case, now = self._cases[agent.key], self._states[agent.id]
        fate = case.fate
        if case.given_up or done == case.handled:
            return True
        fate.landed = False
        blocked = report if report and report.status == "blocked" else None
        # A CLI that gives no signal is taken at its word.
        felt = "idle" if blocked and now == "running" else now
        turn = (report.seq if report else 0) + fate.hand_backs + case.reminded
        if not self._patience.is_over(opened.live, agent.id, felt, turn):
            return False
        if case.ever_landed and has_landed(self._repo, agent):
            fate.landed, fate.reason = True, None
        elif blocked:
            fate.reason = f"it reports that it is blocked: {blocked.message or 'no reason given'}"
        elif now == "idle" and not case.reminded:
            case.reminded = True
            mail.feedback(self._repo, agent.id, [_REMINDER])
            return False
        else:
            fate.reason = _STUCK.get(now, "its screen stands still, and it has not reported done")
            if question := self._questions.get(agent.id):
                fate.reason += f"\nNobody has answered its question: {one_line(question)}"
            if fate.last_merge and fate.last_merge.error:
                fate.reason += f"\nAt its last merge, {fate.last_merge.error}"
        return True

    def _close_the_removed(self, roster: list[Agent]) -> None:
        """Somebody else may have merged and pruned an agent before we saw it finish."""
        present = {agent.key for agent in roster}
        gone = [c for key, c in self._cases.items() if key not in present and not c.fate.landed]
        merged, since, more = set(), self._began, bool(gone)
        while more:
            page = mail.read(self._repo, since)
            news = (entry.read() for entry in page.entries)
            merged |= {each.merged_branch for each in news if isinstance(each, AdvancedMain)}
            since, more = page.last_seq, page.more
        for case in gone:
            case.fate.landed = case.fate.branch in merged
            case.fate.reason = None if case.fate.landed else "it was removed"
