"""The gate as the commands run it: from files to a reported verdict."""

import sys
from pathlib import Path

from git_paw.steps import Report, Reporter, printable
from loopd_check.client import Client
from loopd_check.config import load
from loopd_check.errors import InputError, LoopdError
from loopd_check.schemas import load_tools
from loopd_check.selftest import run

INTERRUPTED = "interrupted"


class Verdict(Report):
    slots: int | None
    notes: list[str]


def gate(
    config: Path, wait: float | None, deep: bool, tools: Path | None, identity_only: bool = False
) -> Verdict:
    try:
        client = Client(load(config), wait)
        schemas = load_tools(tools) if tools else []
    except InputError as error:
        complain(error)
        return {**Reporter(None).failed(str(error), error.remedy), "slots": None, "notes": []}
    reporter, notes = Reporter(sys.stderr), []
    try:
        notes = run(client, reporter.step, deep=deep, tools=schemas, identity_only=identity_only)
    except LoopdError as error:
        report = reporter.failed(str(error), error.remedy)
    except KeyboardInterrupt:
        report = reporter.failed(INTERRUPTED)
    else:
        report = reporter.ok()
        sys.stderr.writelines(f"  {note}\n" for note in notes)
    slots = client.identified.slots if client.identified else None
    return {**report, "slots": slots, "notes": notes}


def complain(error: LoopdError) -> None:
    lines = [f"loopd: {error}", *(f"  {line}" for line in error.remedy.splitlines())]
    print(printable("\n".join(lines)), file=sys.stderr)
