from typing import Annotated

import typer

from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.configuring.config_files import unregister_cli

app = command()


@app.command()
def remove_cli(
    name: Annotated[str, typer.Argument(metavar="CLI", help="The name that add-cli gave it.")],
    as_json: Json = False,
) -> None:
    """Remove a registered CLI from your own config."""
    path = unregister_cli(name)
    render.result(as_json, {"name": name, "path": path}, [f"Removed {name} from {path}"])
