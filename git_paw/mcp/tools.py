"""The MCP tools. Their docstrings are what a model reads of them."""

import json
from typing import Annotated

import anyio.to_thread
import msgspec
from pydantic import Field

from git_paw.git.repo import Repo
from git_paw.landing.conflicts import conflicts as predicted_conflicts
from git_paw.session import diffs
from git_paw.session.status import status as session_status
from git_paw.session.talking import inbox, steering, verbs
from git_paw.session.talking.inbox import ANSWER_SECONDS, Inbox
from git_paw.text import printable

MAX_PATCH = 60_000  # Characters. More would crowd a model's context.

Seconds = Annotated[int, Field(ge=0, le=ANSWER_SECONDS, description="How long to wait.")]
AgentName = Annotated[str, Field(description="A branch name or an agent id.")]


class Tools:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    def report(self, status: verbs.Standing, message: str = "") -> str:
        """Say where you stand. Report `done` once your work is committed and tested."""
        return verbs.report(self._repo, self._me(), status, message).summary

    def intent(
        self,
        files: Annotated[list[str], Field(min_length=1, description="Paths in your worktree.")],
        summary: str = "",
        valid_for_seconds: Annotated[int, Field(gt=0)] = verbs.INTENT_SECONDS,
    ) -> str:
        """Tell the other agents which files you are about to edit. Replaces your last intent."""
        return verbs.intent(self._repo, self._me(), files, summary, valid_for_seconds).summary

    def tell(self, agent: AgentName, text: str) -> str:
        """Leave a message or an answer for another agent, `supervisor` or `user`."""
        return verbs.tell(self._repo, self._me(), agent, text).summary

    async def ask(self, question: str, wait_seconds: Seconds = ANSWER_SECONDS) -> str:
        """Ask the supervisor a question, and wait for the answer."""
        own = Inbox(self._repo, self._me())
        sent = verbs.ask(self._repo, own.name, question)
        if await anyio.to_thread.run_sync(
            own.wait_for_answer, sent.seq, wait_seconds, abandon_on_cancel=True
        ):
            return _take(own)
        return f"{sent.summary} {inbox.NO_ANSWER}"

    async def inbox(self, wait_seconds: Seconds = 0) -> str:
        """Read your new mail: answers, conflicts, failed merges and other agents' intents."""
        own = Inbox(self._repo, self._me())
        # Only the waiting is in a thread, so a call that is cancelled takes no mail.
        await anyio.to_thread.run_sync(own.wait, wait_seconds, abandon_on_cancel=True)
        return _take(own)

    def status(self) -> str:
        """Each agent's branch, state, last report and uncommitted and unmerged work."""
        return _json(session_status(self._repo) or {"session": None})

    def diff(self, agent: AgentName, stat: bool = False) -> str:
        """An agent's work against its base, committed or not. `stat` only counts lines by file."""
        found = diffs.locate(self._repo, agent)
        if stat:
            return _json(diffs.stat(self._repo, found))
        patch = diffs.patch(self._repo, found)
        if len(patch) > MAX_PATCH:
            patch = f"{patch[:MAX_PATCH]}\n[Cut here. `stat` lists the files, in {found.path}]"
        return printable(patch) or "No changes."

    def peek(self, agent: AgentName) -> str:
        """What an agent's pane shows."""
        return steering.peek(self._repo, agent) or "Its screen is empty."

    def conflicts(self) -> str:
        """The pairs of branches that would conflict if merged now, uncommitted work included."""
        return _json(predicted_conflicts(self._repo))

    def _me(self) -> str:
        return verbs.caller(self._repo)


def _take(own: Inbox) -> str:
    page = own.unread()
    own.mark_read(page)
    return "\n".join(inbox.lines(page))


def _json(document: object) -> str:
    return json.dumps(msgspec.to_builtins(document), separators=(",", ":"))
