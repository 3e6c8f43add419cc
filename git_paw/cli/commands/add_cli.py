from typing import Annotated

import typer

from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.configuring.config_files import register_cli

app = command()


@app.command()
def add_cli(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What --cli will call it.")],
    program: Annotated[
        str, typer.Argument(metavar="COMMAND", help="A program, quoted with any arguments.")
    ],
    display_name: Annotated[
        str | None, typer.Option("--display-name", metavar="TEXT", help="Its name in lists.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Register a CLI in your own config."""
    path = register_cli(name, program, display_name)
    render.result(as_json, {"name": name, "path": path}, [f"Registered {name} in {path}"])
