"""`status --all`: the sessions of every repository, found by their receipts."""

from pathlib import Path

from msgspec import Struct

from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git.repo import discover
from git_paw.session.state import views
from git_paw.session.status import SessionStatus, status


class Unreachable(Struct):
    repo_path: str
    gone: bool
    reason: str


class Overview(Struct):
    sessions: list[SessionStatus]
    unreachable: list[Unreachable]


def overview() -> Overview:
    found = Overview([], [])
    for root in sorted(set(views.receipts().values())):
        try:
            if not exists(root):
                found.unreachable.append(Unreachable(str(root), True, "it is gone"))
            elif session := _status(root):
                found.sessions.append(session)
        except (PawError, OSError) as error:
            found.unreachable.append(Unreachable(str(root), False, str(error)))
    return found


def _status(root: Path) -> SessionStatus | None:
    repo = discover(root)
    if repo.root != root.resolve():  # git went on to a repository above it.
        raise PawError("it is no longer a repository")
    return status(repo)
