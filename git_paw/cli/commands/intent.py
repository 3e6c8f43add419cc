from typing import Annotated

import typer

from git_paw.broker.messages import MAX_INTENT_SECONDS
from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import discover
from git_paw.session.talking import verbs

app = command()


@app.command()
def intent(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Files or folders.")],
    summary: Annotated[
        str, typer.Option("--summary", metavar="TEXT", help="What will change.", show_default=False)
    ] = "",
    seconds: Annotated[
        int,
        typer.Option(
            "--valid-for",
            metavar="SECONDS",
            min=1,
            max=MAX_INTENT_SECONDS,
            help="How long it holds.",
        ),
    ] = verbs.INTENT_SECONDS,
    as_json: Json = False,
) -> None:
    """Tell the others which files you are about to edit.

    It replaces your last intent, and locks nothing. Agents whose intents overlap are told.
    """
    repo = discover()
    sent = verbs.intent(repo, verbs.caller(repo), files, summary, seconds)
    render.result(as_json, sent, [sent.summary])
