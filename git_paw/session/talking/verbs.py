"""What an agent says: `report`, `intent`, `tell` and `ask`, as commands and as MCP tools."""

import contextlib
import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from git_paw.broker import messages
from git_paw.errors import PawError, UsageError
from git_paw.git.changes import changes
from git_paw.git.repo import Repo
from git_paw.session.state import mail, record
from git_paw.session.state.live import RUN_VARIABLE
from git_paw.session.state.mail import USER
from git_paw.session.state.record import SUPERVISOR, Session
from git_paw.text import count

INTENT_SECONDS = 3600

Standing = Literal["working", "blocked", "done"]


class Sent(Struct):
    seq: int
    agent_id: str  # The sender.
    summary: str


def caller(repo: Repo, *, by_folder: bool = True) -> str:
    """Who we speak for: the pane's agent, else the one in whose worktree we are, else the user."""
    session = record.required(repo)
    name = os.environ.get("GIT_PAW_AGENT_ID")
    # An agent of another repository's session is a stranger here.
    if name and os.environ.get(RUN_VARIABLE, session.uid).startswith(session.uid):
        return name if name == SUPERVISOR else _agent(session, name).id
    here = _checkout(repo, session) if by_folder else None
    return next((agent.id for agent in session.roster if agent.worktree == here), USER)


def member(repo: Repo, name: str) -> str:
    """The id of an agent, `supervisor` or `user`."""
    return _named(record.required(repo), name)


def report(repo: Repo, me: str, status: Standing, message: str | None) -> Sent:
    if me == USER:
        raise PawError(
            "a report is an agent's, and this is no agent's pane or worktree",
            f"To report for one: git paw report {status} --agent AGENT",
        )
    seq = mail.publish(repo, messages.StatusMessage(me, messages.Status(status, message or None)))
    summary = f"Reported {status} for {me}."
    if status == "done" and me != SUPERVISOR:
        with contextlib.suppress(PawError):  # The report stands, whatever git says.
            if dirty := changes(_agent(record.required(repo), me).worktree).dirty:
                summary += f" Only commits are merged: {count(len(dirty), 'file')} not committed."
    return Sent(seq, me, summary)


def intent(repo: Repo, me: str, files: list[str], summary: str, seconds: int) -> Sent:
    """`files` are relative to where the caller stands, and are published relative to the top."""
    session = record.required(repo)
    standing = _checkout(repo, session)
    top = (standing or repo.here) if me in (USER, SUPERVISOR) else _agent(session, me).worktree
    here = repo.here if standing == top else top  # An MCP server may stand anywhere.
    paths = list(dict.fromkeys(_inside(top, here, file) for file in files))
    seq = mail.publish(
        repo, messages.IntentMessage(me, messages.Intent([*paths], summary, seconds))
    )
    return Sent(seq, me, f"Told the others that {me} is about to edit {count(len(paths), 'path')}.")


def tell(repo: Repo, me: str, name: str, text: str) -> Sent:
    session = record.required(repo)
    to = _named(session, name)
    seq = mail.publish(repo, messages.AnswerMessage(to, messages.Answer(me, _words(text))))
    return Sent(seq, me, f"Sent to {_reader(session, to)}.")


def ask(repo: Repo, me: str, text: str) -> Sent:
    if me == SUPERVISOR:
        raise PawError("questions go to the supervisor, which is you", "Use `git paw tell`.")
    seq = mail.publish(repo, messages.QuestionMessage(me, messages.Question(_words(text))))
    return Sent(seq, me, f"Asked {_reader(record.required(repo), SUPERVISOR)}.")


def _agent(session: Session, agent_id: str) -> record.Agent:
    """By id alone: one agent's id can be another's branch."""
    return next((a for a in session.roster if a.id == agent_id), None) or session.find(agent_id)


def _named(session: Session, name: str) -> str:
    if name in (SUPERVISOR, USER):
        return name
    try:
        return session.find(name).id
    except PawError:
        if name == "user":
            return USER
        if name in (mail.PAW, mail.WATCHER):
            raise PawError(f"{name} reads no mail", "Repair what it names, then report.") from None
        raise


def _reader(session: Session, name: str) -> str:
    if name == SUPERVISOR and not session.supervisor_cli:
        return "the user, as there is no supervisor"
    return name


def _words(text: str) -> str:
    if not text.strip():
        raise UsageError("the text is empty", "Say something.")
    return text


def _checkout(repo: Repo, session: Session) -> Path | None:
    """The innermost of the session's checkouts that holds the caller's folder."""
    known = {repo.root, *(agent.worktree for agent in session.roster)}
    return next((folder for folder in (repo.here, *repo.here.parents) if folder in known), None)


def _inside(top: Path, here: Path, file: str) -> str:
    if file and "\0" not in file:
        path = Path(os.path.normpath(here / file))
        for found in (path, Path(os.path.realpath(path))):
            if found.is_relative_to(top):
                return found.relative_to(top).as_posix()
    raise UsageError(f"{file!r} is not a path in {top}", "Name files of your own worktree.")
