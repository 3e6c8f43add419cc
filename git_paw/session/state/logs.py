"""The logs of a session's panes. They outlive an agent's removal, until `purge`."""

import os
from pathlib import Path
from typing import NamedTuple

from git_paw.agents import launch
from git_paw.errors import PawError
from git_paw.files import entries, exists, private_dir, read_optional
from git_paw.git.repo import Repo, discover
from git_paw.session.state import names, record, views
from git_paw.tmux import taps
from git_paw.tmux.server import Command

MAX_LOGS = 48


class Log(NamedTuple):
    agent_id: str
    path: Path
    size: int
    modified: float

    def read(self) -> bytes:
        return b"".join(read_optional(part) or b"" for part in _parts(self.path))


def recording(repo: Repo, name: str) -> Command:
    """What the launcher tells tmux, to have its pane logged."""
    folder = private_dir(views.logs_dir(repo))
    gone = [log for log in listed(repo) if not exists(record.agent_dir(repo, log.agent_id))]
    for log in sorted(gone, key=lambda log: log.modified)[:-MAX_LOGS]:
        for part in _parts(log.path):
            part.unlink(missing_ok=True)
    return taps.pipe_output([*launch.script("logger.py"), str(folder / f"{name}.log")])


def listed(repo: Repo) -> list[Log]:
    logs = []
    for path in entries(views.logs_dir(repo)):
        found = [os.stat(part) for part in _parts(path) if exists(part)]
        if path.suffix == ".log" and found:
            size = sum(each.st_size for each in found)
            logs.append(Log(path.stem, path, size, found[-1].st_mtime))
    return logs


def find(repo: Repo, name: str) -> Log:
    """By id or branch, also of an agent that has been removed."""
    logs = {log.agent_id: log for log in listed(repo)}
    session = record.load(repo)
    ids = {agent.branch: agent.id for agent in session.roster} if session else {}
    if log := logs.get(ids.get(name) or name) or (
        name not in ids and logs.get(names.agent_id(name, lambda taken: False))
    ):
        return log
    raise PawError(
        f"there is no log of {name}",
        f"There are logs of: {', '.join(logs)}"
        if logs
        else "Set `enabled = true` under [logging]; it holds from an agent's next launch.",
    )


def repo_of(session_name: str) -> Repo:
    """The repository, wherever it is, whose session has this name."""
    known = []
    for root in views.receipts().values():
        try:
            session = record.load(repo := discover(root))
        except PawError:
            continue
        if session and session.name == session_name:
            return repo
        known += [session.name] if session else []
    raise PawError(
        f"there is no session named {session_name}",
        f"The sessions are: {', '.join(known)}" if known else "No repository has one.",
    )


def _parts(path: Path) -> tuple[Path, Path]:
    return Path(f"{path}.1"), path
