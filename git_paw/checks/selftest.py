"""`selftest`: run the lifecycle in a sandbox, leave nothing, and give one verdict."""

import shutil

import psutil

from git_paw.checks.lifecycle import Lifecycle
from git_paw.checks.probe import Unexpected
from git_paw.errors import PawError
from git_paw.steps import Report, Reporter

_MOST_LINES = 20


class Interrupted(KeyboardInterrupt):
    def __init__(self, report: Report) -> None:
        self.report = report


def run(reporter: Reporter) -> Report:
    """An interrupt is reported as a failure, then raised again as `Interrupted`."""
    if not shutil.which("tmux"):
        return reporter.skipped("tmux is not on PATH", "Install tmux, then run this again.")
    try:
        try:
            _run(reporter)
        except OSError as error:
            where = f" on {error.filename}" if error.filename else ""
            raise Unexpected("no system error", f"{error.strerror or error}{where}") from None
        except (ValueError, LookupError, TypeError, psutil.Error) as error:
            raise Unexpected("a well-formed answer", repr(error)) from None
    except KeyboardInterrupt:
        step = reporter.current or "pick-port"
        raise Interrupted(reporter.failed(f"{step}: interrupted")) from None
    except PawError as error:
        said = error.remedy.strip().splitlines()[-_MOST_LINES:]
        advice = "The Environment checks of `git paw doctor` may show the cause."
        return reporter.failed(f"{reporter.current}: {error.cause}", "\n".join([*said, advice]))
    return reporter.ok()


def _run(reporter: Reporter) -> None:
    lifecycle = Lifecycle()
    try:
        for name, step in lifecycle.steps().items():
            reporter.step(name)
            lifecycle.deadline.restart()
            step()
    finally:
        try:
            lifecycle.clear()
        except KeyboardInterrupt:  # Only the first signal interrupts.
            lifecycle.clear()
            raise
