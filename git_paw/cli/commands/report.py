from typing import Annotated

import typer

from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import discover
from git_paw.session.talking import verbs

app = command()


@app.command()
def report(
    status: Annotated[
        verbs.Standing, typer.Argument(metavar="STATUS", help="working, blocked or done.")
    ],
    message: Annotated[
        str | None, typer.Argument(metavar="MESSAGE", help="A line on what or why.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="AGENT", help="Report for this agent.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say where this agent stands: working, blocked or done.

    `git paw status` shows it. The supervisor hears of `blocked` and `done`.
    """
    repo = discover()
    me = verbs.member(repo, agent) if agent else verbs.caller(repo)
    sent = verbs.report(repo, me, status, message)
    render.result(as_json, sent, [sent.summary])
