"""One reader's mail, and how far it has read."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from git_paw.broker import messages
from git_paw.broker.store import Entry, Page, box_of
from git_paw.git.repo import Repo
from git_paw.session.state import mail, record
from git_paw.session.state.mail import USER
from git_paw.session.state.record import SUPERVISOR
from git_paw.text import printable

ANSWER_SECONDS = 50  # Some CLIs give up on a tool after a minute.
NO_ANSWER = "No answer yet. It will come to your inbox; do not ask again."


class Inbox(NamedTuple):
    repo: Repo
    name: str

    def unread(self) -> Page:
        return self.after(self._read())

    def after(self, since: int) -> Page:
        members = mail.members(record.required(self.repo))
        # The user stands in for the supervisor, or looks over its shoulder.
        names = [USER, SUPERVISOR] if self.name == USER else [self.name]
        with mail.opened(self.repo) as store:
            page = store.page(since, [box_of(name, members) for name in names])
        if self.name == USER:
            page.entries = [e for e in page.entries if messages.sender(e.read()) != USER]
        return page

    def mark_read(self, page: Page) -> None:
        """Called once the page is delivered, so that a reader who is cut off loses nothing."""
        if page.entries or page.more:
            own = box_of(self.name, mail.members(record.required(self.repo)))
            with mail.opened(self.repo) as store:
                store.mark(own, "read", page.last_seq)

    def wait(self, seconds: float = math.inf) -> bool:
        """Whether there is unread mail, now or within `seconds`."""
        return self._wait(self._read(), lambda entry: True, seconds)

    def wait_for_answer(self, question: int, seconds: float) -> bool:
        def answers(entry: Entry) -> bool:
            message = entry.read()
            theirs = messages.sender(message) in (SUPERVISOR, USER)
            return theirs and messages.addressee(message) == self.name

        return self._wait(question, answers, seconds)

    def _read(self) -> int:
        with mail.opened(self.repo) as store:
            found = store.boxes(mail.members(record.required(self.repo))).get(self.name)
        return found.read if found else 0

    def _wait(self, since: int, wanted: Callable[[Entry], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not any(map(wanted, (page := self.after(since)).entries)):
            since, left = page.last_seq, deadline - time.monotonic()
            if left <= 0 and not page.more:
                return False
            mail.wait(self.repo, since, left, None if self.name == USER else self.name)
        return True


def document(page: Page) -> dict[str, object]:
    found = [msgspec.json.decode(entry.message) for entry in page.entries]
    return {"messages": found, "last_seq": page.last_seq, "more": page.more}


def lines(page: Page) -> list[str]:
    """A message's own words are indented, so that they cannot pass for another's heading."""
    shown = []
    for entry in page.entries:
        message = entry.read()
        kind, words = messages.gist(message)
        clock = time.strftime("%H:%M:%S", time.localtime(entry.timestamp_unix_secs))
        shown.append(" ".join(f"{clock} {kind} from {messages.sender(message)}".split()))
        shown += [f"  {line}" for line in words.splitlines()]
    if page.more:
        shown.append("There is more: read the inbox again.")
    return [printable(line) for line in shown] or ["No new mail."]
