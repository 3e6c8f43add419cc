import itertools
import shutil
import textwrap
from typing import Annotated

import typer

from git_paw.checks.doctor import Check, Diagnosis, examine
from git_paw.checks.findings import Level
from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.cli.render import Line, Styled
from git_paw.text import count

app = command()

_MARKS: dict[Level, Styled] = {
    "ok": Styled("✓", "green"),
    "warn": Styled("⚠", "yellow"),
    "fail": Styled("✗", "red"),
}


@app.command()
def doctor(
    live: Annotated[
        bool, typer.Option("--live", help="Also run a throwaway session and the inference gate.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check that everything works, and say how to mend what does not.

    It changes nothing. It exits 1 only if a check fails; warnings exit 0.
    """
    diagnosis = examine(live=live)
    render.result(as_json, diagnosis, _lines(diagnosis))
    if diagnosis.status == "fail":
        raise typer.Exit(1)


def _lines(diagnosis: Diagnosis) -> list[Line]:
    lines: list[Line] = []
    for group, checks in itertools.groupby(diagnosis.checks, lambda check: check.group):
        lines.append(Styled(group, "bold"))
        for check in checks:
            lines += _check(check)
    levels = [check.status for check in diagnosis.checks]
    summary = f"{levels.count('ok')} passed, {count(levels.count('warn'), 'warning')}"
    return [*lines, "", f"{summary}, {levels.count('fail')} failed"]


def _check(check: Check) -> list[Line]:
    first, *rest = _wrapped(f"{check.name}: {check.detail}")
    advice = [Styled(f"    {line}", "cyan") for line in _wrapped(check.remedy or "")]
    return [["  ", _MARKS[check.status], f" {first}"], *(f"    {line}" for line in rest), *advice]


def _wrapped(text: str) -> list[str]:
    width = max(shutil.get_terminal_size().columns - 4, 20)
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return [*wrapper.wrap(line) for line in text.splitlines()]
