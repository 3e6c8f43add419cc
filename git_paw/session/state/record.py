"""The session record: the one source of truth, in the common git directory."""

import contextlib
import errno
import json
import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from git_paw.errors import PawError
from git_paw.files import exists, private_dir, read_optional, write_json
from git_paw.git.repo import Repo

FORMAT = 1
SUPERVISOR = "supervisor"
DASHBOARD = ".dashboard"  # Its pane's name, which no agent id can equal.
NOTE = "git-paw-session"


class Agent(Struct, kw_only=True):
    id: str
    key: str  # Marks its worktree's registration as ours.
    branch: str
    path: str
    cli: str
    base_commit: str
    base_ref: str | None
    made_at: str | None  # Where we created the branch. None: it was there before.
    port: int
    # Its mail and report go by this, so that a later agent with its id inherits neither.
    mailbox: str = msgspec.field(default_factory=lambda: os.urandom(4).hex())
    # Anything but `ready` is an intent: outside the lock, it shows that a command was killed.
    phase: Literal["adding", "ready", "removing"] = "adding"
    pane_id: str | None = None
    pane_index: int | None = None

    @property
    def worktree(self) -> Path:
        return Path(self.path)


class Session(Struct, kw_only=True):
    format: int = FORMAT
    uid: str  # Marks its tmux session, panes and processes as ours.
    name: str
    common_dir: str
    root: str
    cli: str
    status: Literal["active", "paused", "stopped"] = "stopped"
    supervisor_cli: str | None = None
    socket: str | None = None
    broker_url: str | None = None
    agents: list[Agent] = []

    @property
    def roster(self) -> list[Agent]:
        return [agent for agent in self.agents if agent.phase == "ready"]

    def find(self, name: str) -> Agent:
        """The agent with this branch or id."""
        for field in ("branch", "id"):
            for agent in self.roster:
                if getattr(agent, field) == name:
                    return agent
        branches = ", ".join(agent.branch for agent in self.roster)
        raise PawError(
            f"this session has no agent {name!r}",
            f"Its agents are: {branches}" if branches else "Add one with `git paw add BRANCH`.",
        )


class Note(Struct, kw_only=True):
    """One agent's share of the record, kept in its worktree's admin folder."""

    format: int = FORMAT
    session: Session  # Without its agents.
    agent: Agent
    position: int


class Damaged(PawError):
    pass


class NoSession(PawError):
    def __init__(self) -> None:
        super().__init__(
            "this repository has no session", "Start one: git paw start --branches BRANCH,..."
        )


def paths(repo: Repo) -> tuple[Path, Path]:
    """The record, and the copy that stands in when the record is damaged."""
    return repo.state_dir / "session.json", repo.state_dir / "session.copy"


def agent_dir(repo: Repo, agent_id: str) -> Path:
    """An agent's private files: its launch orders, its first prompt and its signals."""
    return repo.state_dir / "agents" / agent_id


def token_file(repo: Repo) -> Path:
    return repo.state_dir / "token"


def read_stored[T](path: Path, kind: type[T]) -> T | None:
    """A versioned file of ours, or None if there is none."""
    data = read_optional(path)
    if data is None:
        return None
    try:
        document = json.loads(data)
        if document["format"] > FORMAT:
            raise PawError(f"{path} was written by a newer git-paw", "Upgrade git-paw.")
        return msgspec.convert(document, kind)
    except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
        raise Damaged(f"{path} is damaged: {error}", "Move it away, then try again.") from None


def load(repo: Repo) -> Session | None:
    """From the record, else its copy, else what the worktrees' notes say."""
    for path in paths(repo):
        with contextlib.suppress(Damaged):
            if session := read_stored(path, Session):
                return session
    parts = []
    for note in notes(repo):
        with contextlib.suppress(Damaged):
            if found := read_stored(note, Note):
                parts.append(found)
    if not parts:
        return None
    parts.sort(key=lambda part: part.position)
    session = parts[0].session
    session.agents = [part.agent for part in parts if part.session.uid == session.uid]
    return session


def damaged(repo: Repo) -> list[Path]:
    """Those of the record and its copy that are there, and cannot be read."""
    found = []
    for path in paths(repo):
        try:
            read_stored(path, Session)
        except Damaged:
            found.append(path)
    return found


def notes(repo: Repo) -> list[Path]:
    return sorted(repo.common_dir.glob(f"worktrees/*/{NOTE}"))


def required(repo: Repo) -> Session:
    session = load(repo)
    if session is None:
        raise NoSession
    return session


def store(repo: Repo, session: Session) -> None:
    private_dir(repo.state_dir)
    record, copy = paths(repo)
    document = msgspec.to_builtins(session)
    for path in (record, copy):
        try:
            write_json(path, document, durable=path == record)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not exists(path):
                raise
            # The blocks that it has need no room, and if this tears it, the other one is whole.
            with path.open("r+b") as file:
                file.write(json.dumps(document).encode())
                file.truncate()


def erase(repo: Repo) -> None:
    for path in (*notes(repo), token_file(repo), *reversed(paths(repo))):
        path.unlink(missing_ok=True)
