import sys
from typing import Annotated

import typer

from git_paw.checks.selftest import Interrupted, run
from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.steps import Reporter

app = command()


@app.command()
def selftest(
    no_skip: Annotated[
        bool, typer.Option("--no-skip", help="Exit 1, not 0, when tmux is missing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start, change and stop a throwaway session, and check each step."""
    try:
        report = run(Reporter(sys.stderr))
    except Interrupted as interrupt:
        render.result(as_json, interrupt.report, [])
        raise
    render.result(as_json, report, [])
    if report["status"] == "failed" or (no_skip and report["status"] == "skipped"):
        raise typer.Exit(1)
