import os
import sys
from typing import Annotated

import typer

from git_paw import process
from git_paw.agents.prompts import MAX_BYTES
from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.errors import PawError, UsageError
from git_paw.git.repo import discover
from git_paw.session.state import record
from git_paw.session.talking import steering

app = command()


@app.command(context_settings={"allow_extra_args": True})
def send(
    context: typer.Context,
    agent: Annotated[
        str | None, typer.Argument(metavar="AGENT", help="A branch name or an agent id.")
    ] = None,
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The message; - reads it from stdin.")
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="To every coding agent, in place of AGENT.")
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Let a leading / or ! be the CLI's own command.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Type a message to an agent and submit it.

    An agent that is waiting at a dialog or has not come up yet is refused, because Enter
    there would approve something. Put -- before a TEXT that starts with a dash.
    """
    if everyone and text is None:
        agent, text = None, agent
    if text is None or everyone == (agent is not None) or context.args:
        raise UsageError(
            "send takes an agent or --all, and one text in quotes",
            "git paw send AGENT 'TEXT', or: git paw send --all 'TEXT'",
        )
    repo = discover()
    session = record.required(repo)
    names = [each.id for each in session.roster] if agent is None else [agent]
    names = [steering.pane_name(session, name) for name in names]
    if text == "-":
        text = os.fsdecode(sys.stdin.buffer.read(MAX_BYTES + 1))
        steering.check_length(text)
        text = text.removeprefix("\ufeff")
    message = steering.pasteable(text)

    def attempt(name: str) -> PawError | None:
        try:
            steering.send(repo, name, message, raw=raw)
        except PawError as error:
            return error
        return None

    errors = dict(zip(names, process.parallel(attempt, names), strict=True))
    sent = [name for name, error in errors.items() if not error]
    refused = {name: error for name, error in errors.items() if error}
    reasons = [{"agent_id": name, "error": error.cause} for name, error in refused.items()]
    lines = [f"Sent to {', '.join(sent)}"] if sent else []
    render.result(as_json, {"sent": sent, "refused": reasons}, lines)
    for error in refused.values():
        render.error(error.cause, error.remedy)
    if refused:
        raise typer.Exit(1)
