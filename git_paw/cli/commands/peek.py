from typing import Annotated

import typer

from git_paw.cli import render
from git_paw.cli.parts import AgentName, Json, command
from git_paw.git.repo import discover
from git_paw.session.talking import steering

app = command()


@app.command()
def peek(
    agent: AgentName,
    lines: Annotated[
        int | None,
        typer.Option(
            "--lines", "-n", metavar="N", min=1, help="The last N lines. Default: its screen."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print what an agent's pane shows."""
    text = steering.peek(discover(), agent, lines)
    render.result(as_json, {"agent": agent, "text": text}, [text] if text else [])
