"""Which agents' `done` still stands, and what came of it."""

from typing import Literal

from git_paw.broker.messages import AdvancedMain, FeedbackMessage
from git_paw.broker.store import Box, Store
from git_paw.files import modified
from git_paw.git import history
from git_paw.git.repo import Repo
from git_paw.session.state import mail, record
from git_paw.session.state.record import Agent, Session
from git_paw.session.talking.steering import LAST_TASK

Verdict = Literal["landed", "returned"]


def finished(repo: Repo, session: Session) -> dict[str, int]:
    """The number of each such report, by agent id. Feedback, a task or a commit outdates one."""
    with mail.opened(repo) as store:
        boxes = store.boxes(mail.members(session))
        return {
            agent.id: box.status_seq
            for agent in session.roster
            if (box := boxes[agent.id]).status == "done"
            and _verdict(store, agent, box.status_seq) != "returned"
            and _new_work_at(repo, agent) <= _reported_at(store, box)
        }


def verdicts(repo: Repo, session: Session) -> dict[str, Verdict]:
    """By agent id: whether it has landed, or has been given feedback, since it reported `done`."""
    with mail.opened(repo) as store:
        boxes = store.boxes(mail.members(session))
        return {
            agent.id: verdict
            for agent in session.roster
            if (box := boxes[agent.id]).status == "done"
            and (verdict := _verdict(store, agent, box.status_seq))
        }


def _verdict(store: Store, agent: Agent, since: int) -> Verdict | None:
    last: Verdict | None = None
    while True:
        page = store.page(since, [agent.mailbox])
        for entry in page.entries:
            message = entry.read()
            if isinstance(message, FeedbackMessage) and message.payload.from_ != mail.WATCHER:
                last = "returned"
            elif isinstance(message, AdvancedMain) and message.merged_branch == agent.branch:
                last = "landed"
        if not page.more:
            return last
        since = page.last_seq


def _new_work_at(repo: Repo, agent: Agent) -> float:
    sent = modified(record.agent_dir(repo, agent.id) / LAST_TASK) or 0
    return max(sent, history.moved_at(repo, agent.branch))


def _reported_at(store: Store, box: Box) -> float:
    """The log has whole seconds; `seen` is exact, but of the agent's last message of any kind."""
    entry = store.entry(box.status_seq)
    return min(box.seen or 0, entry.timestamp_unix_secs + 1) if entry else 0
