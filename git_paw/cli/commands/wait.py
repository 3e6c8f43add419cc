from typing import Annotated

import typer

from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.errors import PawError
from git_paw.git.repo import discover
from git_paw.session.talking import waiting

app = command()


@app.command()
def wait(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="Default: every coding agent."),
    ] = None,
    until: Annotated[
        list[str] | None,
        typer.Option(
            "--until",
            metavar="STATE",
            help="A state, or the report done or blocked. A comma list means any of them.",
        ),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option("--timeout", metavar="SECONDS", min=0, help="Exit 1 after this long."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Wait until agents are idle, waiting or ended.

    The states are starting, working, waiting, idle, running, exited and stopped. A CLI that
    gives no signal stays running until it exits. Exits 1 if an agent ends without reaching
    what --until names.
    """
    wanted = [word.strip() for each in until or [] for word in each.split(",")]
    states, reports, pending, timed_out = waiting.wait(discover(), agents or [], wanted, timeout)
    document = {
        "agents": [
            {
                "agent_id": name,
                "state": state,
                "report": reports.get(name),
                "reached": name not in pending,
            }
            for name, state in states.items()
        ],
        "timed_out": timed_out,
    }
    render.result(as_json, document, render.table([], list((states | reports).items())))
    if pending:
        late = f"{pending[0]} is {states[pending[0]]}"
        if pending[1:]:
            late += f", and {len(pending) - 1} more did not get there"
        why = f"time ran out after {timeout:g} s" if timed_out else f"never {' or '.join(wanted)}"
        remedy = f"To see why: git paw peek {pending[0]}"
        if states[pending[0]] == "running" and (not wanted or "idle" in wanted):
            remedy = "Its CLI gives no signal, so it is never idle. Try --until done."
        elif states[pending[0]] == "stopped":
            remedy = "`git paw start` brings it back."
        raise PawError(f"{why}: {late}", remedy)
