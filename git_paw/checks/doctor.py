"""`doctor`: every group of checks. Without `live` it writes nothing."""

import contextlib
from collections.abc import Callable, Iterable

from msgspec import Struct

from git_paw import process
from git_paw.checks import broker, environment, hooks, hygiene, sandbox, setup, smoke, specs
from git_paw.checks.findings import Finding, Level, Scene, from_error
from git_paw.config import Config, combine
from git_paw.configuring import settings
from git_paw.errors import PawError
from git_paw.git.repo import discover
from git_paw.session.state import record
from git_paw.session.state.live import look

Group = Callable[[Scene], Iterable[Finding]]

GROUPS: dict[str, Group] = {
    "Environment": environment.check,
    "CLIs": setup.check_clis,
    "Config": setup.check_config,
    "Spec system": specs.check,
    "Broker": broker.check,
    "Supervisor": setup.check_supervisor,
    "Hooks": hooks.check,
    "Hygiene": hygiene.check,
}
LIVE_GROUPS: dict[str, Group] = {"Live smoke": smoke.lifecycle, "Inference": smoke.inference}
_LEVELS: list[Level] = ["ok", "warn", "fail"]


class Check(Struct):
    group: str
    name: str
    status: Level
    detail: str
    remedy: str | None


class Diagnosis(Struct):
    status: Level
    checks: list[Check]


def examine(*, live: bool = False) -> Diagnosis:
    scene = _scene()
    if live and scene.repo:  # Or Hygiene would warn of what the selftest is just sweeping.
        with contextlib.suppress(OSError):
            sandbox.sweep(scene.repo.paw_dir / "tmp")
    groups = GROUPS | LIVE_GROUPS if live else GROUPS
    # The slow ones come last in the report, and start first.
    found = process.parallel(lambda name: _run(name, groups[name], scene), reversed(groups))
    checks = [*group for group in reversed(found)]
    return Diagnosis(max((check.status for check in checks), key=_LEVELS.index), checks)


def _scene() -> Scene:
    repo = session = live = None
    config, unapproved = Config(), False
    with contextlib.suppress(PawError, OSError):
        repo = discover()
        session = record.load(repo)
        live = look(session) if session else None
    with contextlib.suppress(PawError, OSError):
        config = combine(*(layer.table for layer in settings.layers(repo)))
        unapproved = bool(repo and settings.review(repo).pending)
    return Scene(repo, config, session, live, unapproved)


def _run(name: str, group: Group, scene: Scene) -> list[Check]:
    findings = []
    try:
        for finding in group(scene):
            findings.append(finding)
    except (PawError, OSError) as error:
        findings.append(from_error("could not be checked", error))
    return [Check(name, *finding) for finding in findings]
