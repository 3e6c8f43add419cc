"""What the daemon's watch last found, so that a dashboard need not watch and merge it again."""

import contextlib
import time
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec import Struct

from git_paw.files import private_dir, write_json
from git_paw.git.repo import Repo
from git_paw.landing.conflicts import Prediction
from git_paw.session.state import keeper, record
from git_paw.session.state.record import Agent


class Findings(Struct):
    prediction: Prediction
    edited: dict[str, float]  # When each agent's work last changed, by its key.
    format: int = record.FORMAT


def note(repo: Repo, agents: list[Agent], prediction: Prediction, edited: Collection[str]) -> None:
    """With nobody `edited`, a base has moved, which may change anybody's diff."""
    before = latest(repo)
    kept = before.edited if before and edited else {}
    now = time.time()
    times = {a.key: now if a.key in edited else kept.get(a.key, now) for a in agents}
    private_dir(_path(repo).parent)
    write_json(_path(repo), msgspec.to_builtins(Findings(prediction, times)))


def latest(repo: Repo) -> Findings | None:
    """None if no daemon keeps them true."""
    with contextlib.suppress(record.Damaged):
        return record.read_stored(_path(repo), Findings) if keeper.is_running(repo) else None
    return None


def _path(repo: Repo) -> Path:
    return record.agent_dir(repo, keeper.DAEMON) / "findings.json"
