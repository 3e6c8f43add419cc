"""What doctor's checks are given, and what they give back."""

from typing import Literal, NamedTuple

from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session.state.live import Live
from git_paw.session.state.record import Session

Level = Literal["ok", "warn", "fail"]


class Scene(NamedTuple):
    """Read once, with no writes. What could not be read is None, and some check says why."""

    repo: Repo | None
    config: Config
    session: Session | None
    live: Live | None
    unapproved: bool  # Whether `config` lacks values that await `git paw trust`.


class Finding(NamedTuple):
    name: str
    status: Level
    detail: str
    remedy: str | None = None


def ok(name: str, detail: str) -> Finding:
    return Finding(name, "ok", detail)


def warn(name: str, detail: str, remedy: str) -> Finding:
    return Finding(name, "warn", detail, remedy)


def fail(name: str, detail: str, remedy: str) -> Finding:
    return Finding(name, "fail", detail, remedy)


def from_error(name: str, error: PawError | OSError, status: Level = "fail") -> Finding:
    remedy = error.remedy if isinstance(error, PawError) else ""
    return Finding(name, status, str(error), remedy or "Mend that, then run doctor again.")
