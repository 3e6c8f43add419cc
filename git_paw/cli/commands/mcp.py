from pathlib import Path
from typing import Annotated

import typer

from git_paw.cli.parts import command
from git_paw.git.repo import discover
lazy from git_paw.mcp.server import serve

app = command()


@app.command()
def mcp(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--repo",
            metavar="PATH",
            exists=True,
            file_okay=False,
            help="A folder of the repository. Default: the current one.",
        ),
    ] = None,
) -> None:
    """Serve the agents' verbs to an MCP client, on stdio.

    The tools are report, intent, tell, ask, inbox, status, peek, diff and conflicts.
    """
    repo = discover(folder)
    serve(repo)
