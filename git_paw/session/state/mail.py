"""A session's messages, for commands, MCP tools and the daemon's threads alike.

They read and write the store itself, so they work in a stopped session and without a broker.
The broker is only told to wake its readers, and asked to hold a request while we wait.
"""

import contextlib
import logging
import time
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from git_paw.broker import messages
from git_paw.broker.database import Unavailable
from git_paw.broker.messages import Feedback, FeedbackMessage, Intent, IntentMessage, Message
from git_paw.broker.store import Box, Member, Page, Store
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session.state import record
from git_paw.session.state.record import SUPERVISOR, Session
lazy from git_paw.broker.client import Client
lazy from git_paw.session.state import keeper

log = logging.getLogger(__name__)

# Senders that no agent id can equal: the user's own shell, and git-paw itself.
USER = "@user"
PAW = "@git-paw"
WATCHER = "@conflicts"  # Its early warnings ask for no repair, so they undo no report.

_HOLD_SECONDS = 15  # A publisher in a sandbox may have failed to wake the broker.
_POLL_SECONDS = 0.25


class Report(NamedTuple):
    status: str  # working, blocked or done.
    message: str | None
    seq: int  # Tells a repeated `done` from the one before.


def members(session: Session) -> list[Member]:
    others = [Member(name, None, f"{name}:{session.uid}") for name in (SUPERVISOR, USER)]
    return [*(Member(agent.id, agent.cli, agent.mailbox) for agent in session.roster), *others]


@contextlib.contextmanager
def opened(repo: Repo) -> Iterator[Store]:
    with contextlib.closing(Store(repo.state_dir)) as store:
        yield store


def publish(repo: Repo, message: Message) -> int:
    """Store a message, and return its number."""
    session = record.required(repo)
    with opened(repo) as store:
        entry, _ = store.append(messages.encode(message), members(session))
        _call_broker(repo, session, "POST", "/wake", 1)
    return entry.seq


def feedback(repo: Repo, agent_id: str, errors: list[str]) -> int:
    """Give an agent something to repair. If it is idle, it is told."""
    return publish(repo, FeedbackMessage(agent_id, Feedback(PAW, errors)))


def head(repo: Repo) -> int:
    """The number of the newest message."""
    with opened(repo) as store:
        return store.head()


def read(repo: Repo, since: int = 0) -> Page:
    """The log after `since`. Go on from the page's `last_seq`."""
    with opened(repo) as store:
        return store.page(since)


def wait(repo: Repo, since: int, seconds: float, name: str | None = None) -> int:
    """Return `head` once it is not `since`, or after `seconds`.

    With a `name`, mail for others may pass unnoticed for a while.
    """
    deadline = time.monotonic() + seconds
    route = f"/messages/{quote(name)}" if name else "/log"
    while (newest := head(repo)) == since and (left := deadline - time.monotonic()) > 0:
        hold = min(left, _HOLD_SECONDS)
        path = f"{route}?since={since}&wait={hold:.3f}"
        if not _call_broker(repo, record.required(repo), "GET", path, hold + 2):
            time.sleep(min(left, _POLL_SECONDS))
    return newest


def reports(repo: Repo, session: Session) -> dict[str, Report]:
    """The last report of each agent that has made one, by id."""
    return {
        name: Report(box.status, box.note, box.status_seq)
        for name, box in _boxes(repo, session).items()
        if box.status and box.status in messages.REPORTS
    }


def questions(repo: Repo, session: Session) -> dict[str, str]:
    """What each agent has asked, by id, until the supervisor or the user answers."""
    return {name: box.question for name, box in _boxes(repo, session).items() if box.question}


def intents(repo: Repo, session: Session) -> dict[str, Intent]:
    """Each agent's last intent, by id, until it runs out or the agent reports `done`."""
    found = {}
    with opened(repo) as store:
        for name, box in store.boxes([each for each in members(session) if each.cli]).items():
            if box.intent_seq and (entry := store.entry(box.intent_seq)):
                message = entry.read()
                assert isinstance(message, IntentMessage)
                if time.time() < entry.timestamp_unix_secs + 1 + message.payload.valid_for_seconds:
                    found[name] = message.payload
    return found


def _boxes(repo: Repo, session: Session) -> dict[str, Box]:
    try:
        with opened(repo) as store:
            return store.boxes([member for member in members(session) if member.cli])
    except Unavailable as error:
        log.warning("%s\n%s", error.cause, error.remedy)
        return {}


def _call_broker(repo: Repo, session: Session, method: str, path: str, timeout: float) -> bool:
    # Once the daemon is gone, its port may be a stranger's, who must not see the token.
    if session.broker_url and keeper.is_running(repo):
        with contextlib.suppress(PawError, OSError):
            token = record.token_file(repo).read_text()
            Client(session.broker_url, token).request(method, path, timeout=timeout)
            return True
    return False
