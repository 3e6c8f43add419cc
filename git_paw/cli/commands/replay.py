import sys
import time
from typing import Annotated

import typer

from git_paw.agents.playback import play
from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import Repo, discover
from git_paw.session.state import logs
from git_paw.text import duration, size

app = command()


@app.command()
def replay(
    agent: Annotated[
        str | None, typer.Argument(metavar="AGENT", help="A branch name or an agent id.")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="List the logs.")] = False,
    colour: Annotated[bool, typer.Option("--color", help="Keep the colours.")] = False,
    session: Annotated[
        str | None,
        typer.Option(
            "--session", metavar="NAME", help="Read the logs of another repository's session."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a pane's past output.

    Panes are logged once `enabled = true` is set under [logging]. Without AGENT it lists the
    logs.
    """
    repo = logs.repo_of(session) if session else discover()
    if only_list or agent is None:
        _list(repo, as_json)
        return
    log = logs.find(repo, agent)
    text = "".join(f"{line}\n" for line in play(log.read(), colour=colour))
    if as_json:
        render.result(True, {"agent_id": log.agent_id, "text": text}, [])
    else:
        sys.stdout.write(text)  # Colours are the only escape sequences that `play` lets through.
        sys.stdout.flush()


def _list(repo: Repo, as_json: bool) -> None:
    found = logs.listed(repo)
    rows = [
        [log.agent_id, size(log.size), f"{duration(time.time() - log.modified)} ago"]
        for log in found
    ]
    none = ["No logs. To keep some, set `enabled = true` under [logging] in the config."]
    lines = render.table(["AGENT", "SIZE", "LAST OUTPUT"], rows)
    render.result(as_json, {"logs": [log._asdict() for log in found]}, lines if found else none)
