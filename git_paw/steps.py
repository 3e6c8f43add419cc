"""The step reporter: a line as each step starts, then exactly one verdict."""

import json
import os
import time
from typing import Literal, TextIO, TypedDict

from git_paw.lifetime import fill_closed_streams
from git_paw.text import one_line, printable

__all__ = ["Report", "Reporter", "Status", "Step", "fill_closed_streams", "printable", "to_json"]

Status = Literal["ok", "failed", "skipped"]

_MARKS: dict[Status, tuple[str, int]] = {"ok": ("✓", 32), "failed": ("✗", 31), "skipped": ("⚠", 33)}


class Step(TypedDict):
    name: str
    status: Status
    seconds: float


class Report(TypedDict):
    status: Status
    steps: list[Step]
    error: str | None
    remedy: str | None


def to_json(report: Report) -> str:
    return json.dumps(report, indent=2)


class Reporter:
    """Writes to `stream`, or with None only keeps the report.

    On a terminal a step's line is rewritten when it ends, so nothing else may write to the
    stream while a step runs.
    """

    def __init__(self, stream: TextIO | None, label: str = "selftest") -> None:
        self._stream = stream
        self._label = label
        self._fancy = bool(stream and stream.isatty() and os.environ.get("TERM") != "dumb")
        self._began = self._step_began = time.monotonic()
        self._steps: list[Step] = []
        self.current: str | None = None

    def step(self, name: str) -> None:
        """Start a step. The one before it has passed."""
        self._end_step("ok")
        self.current, self._step_began = name, time.monotonic()
        line = f"{self._label}: {one_line(name)}"
        self._write(f"  {line}" if self._fancy else f"{line}\n")

    def ok(self) -> Report:
        return self._verdict("ok", "ok", None, None)

    def failed(self, error: str, remedy: str | None = None) -> Report:
        """`remedy` holds the lines of cause and remedy that go under the verdict."""
        return self._verdict("failed", f"FAILED: {error}", error, remedy)

    def skipped(self, reason: str, remedy: str | None = None) -> Report:
        return self._verdict("skipped", f"skipped: {reason}", reason, remedy)

    def _verdict(self, status: Status, words: str, error: str | None, remedy: str | None) -> Report:
        self._end_step(status)
        line = f"{self._label}: {one_line(words)}"
        if self._fancy:
            line = self._marked(status, line, time.monotonic() - self._began)
        detail = printable(remedy or "").splitlines() if status == "failed" else []
        self._write("".join(f"{text}\n" for text in [line, *(f"  {text}" for text in detail)]))
        return Report(status=status, steps=self._steps, error=error, remedy=remedy or None)

    def _end_step(self, status: Status) -> None:
        if self.current is None:
            return
        seconds = time.monotonic() - self._step_began
        self._steps.append(Step(name=self.current, status=status, seconds=round(seconds, 3)))
        if self._fancy:
            line = f"{self._label}: {one_line(self.current)}"
            self._write(f"\r{self._marked(status, line, seconds)}\n")
        self.current = None

    def _marked(self, status: Status, line: str, seconds: float) -> str:
        mark, colour = _MARKS[status]
        if not os.environ.get("NO_COLOR"):
            mark = f"\x1b[{colour}m{mark}\x1b[0m"
        return f"{mark} {line} ({seconds:.2f} s)"

    def _write(self, text: str) -> None:
        if self._stream:
            self._stream.write(text)
            self._stream.flush()
