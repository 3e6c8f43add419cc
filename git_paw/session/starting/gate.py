"""The inference gate, run as a child process before agents launch."""

import logging
import os

import msgspec
from msgspec import Struct

from git_paw import process
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.session.state.live import Live
from git_paw.session.state.record import Session
from git_paw.steps import Step
from git_paw.text import count

log = logging.getLogger(__name__)


class Verdict(Struct):
    status: str
    steps: list[Step] = []
    error: str | None = None
    remedy: str | None = None
    notes: list[str] = []  # Where a pass rests on weaker evidence.
    slots: int | None = None


def run(path: str, live: Live | None) -> Verdict:
    """Beside live agents only the first check runs, since a prompt would evict their cache."""
    argv = [*process.own_module("loopd_check"), "selftest", "--json"]
    argv += [f"--config={path}"]
    if live and any(live.is_alive(name) for name in live.panes if not name.startswith(".")):
        argv.append("--identity-only")
    # loopd has deadlines of its own, and waits for a server that is loading.
    result = process.run(argv, ok=None, timeout=None)
    try:
        return msgspec.json.decode(os.fsencode(result.out), type=Verdict)
    except msgspec.DecodeError:
        error, _, remedy = result.err.strip().removeprefix("loopd: ").partition("\n")
        return Verdict("failed", error=error or f"loopd ended with {result.code}", remedy=remedy)


def require(config: Config, session: Session, live: Live) -> None:
    """Raise unless the configured gate passes. `session` already has the agents to come."""
    if config.inference.config is None:
        return
    log.info("Checking the inference server")
    verdict = run(config.inference.config, live)
    if verdict.status != "ok":
        raise PawError(f"the inference gate failed: {verdict.error}", verdict.remedy or "")
    if warning := crowding(session, verdict):
        log.warning("%s", warning)


def crowding(session: Session, verdict: Verdict) -> str | None:
    agents = len(session.agents) + bool(session.supervisor_cli)
    if verdict.slots is None or agents <= verdict.slots:
        return None
    return (
        f"{agents} agents share {count(verdict.slots, 'slot')} on the inference server\n"
        "They will evict each other's cache."
    )
