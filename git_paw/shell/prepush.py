"""The checks of the pre-push hook. The first failure ends them."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TextIO

from git_paw.config import Config, HookCheck
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.shell import pushes
from git_paw.steps import Report, Reporter
lazy from git_paw.checks import selftest
lazy from git_paw.checks.doctor import examine
lazy from git_paw.landing import scratch
lazy from git_paw.session.starting import gate
lazy from git_paw.session.state import record
lazy from git_paw.session.state.live import look

OVERRIDE = "Mend that, or push without any hook: git push --no-verify"


class Push(NamedTuple):
    repo: Repo
    config: Config
    updates: list[pushes.Update]
    remote: str


def run(push: Push, stream: TextIO) -> dict[str, Report]:
    """The report of each check that ran, by its label."""
    reports = {}
    for name in dict.fromkeys(push.config.hook.checks):
        for label, check in _runs(name, push):
            reports[label] = check(Reporter(stream, label))
            if reports[label]["status"] == "failed":
                return reports
    return reports


def blocked(reports: dict[str, Report]) -> PawError | None:
    for label, report in reports.items():
        if report["status"] == "failed":
            step = "".join(f" at the step `{each['name']}`" for each in report["steps"][-1:])
            return PawError(f"the push is blocked: {label} failed{step}", OVERRIDE)
    return None


def _runs(name: HookCheck, push: Push) -> Iterator[tuple[str, Callable[[Reporter], Report]]]:
    if name == "selftest":
        yield name, selftest.run
    elif name == "doctor":
        yield name, _doctor
    elif name == "inference":
        yield name, partial(_inference, push)
    else:
        for commit, ref in pushes.commits(push.repo, push.updates, push.remote).items():
            label = f"tests of {ref} ({commit[:7]})"
            yield label, partial(scratch.check, push.repo, push.config, commit)


def _doctor(reporter: Reporter) -> Report:
    for group, checks in itertools.groupby(examine().checks, lambda check: check.group):
        reporter.step(group)
        for check in checks:
            if check.status == "fail":
                return reporter.failed(f"{check.name}: {check.detail}", check.remedy)
    return reporter.ok()


def _inference(push: Push, reporter: Reporter) -> Report:
    if push.config.inference.config is None:
        return reporter.skipped("[inference] config is not set")
    reporter.step("gate")
    session = record.load(push.repo)
    verdict = gate.run(push.config.inference.config, look(session) if session else None)
    if verdict.status != "ok":
        return reporter.failed(verdict.error or verdict.status, verdict.remedy)
    return reporter.ok()
