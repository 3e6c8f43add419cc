from typing import Annotated

import typer

from git_paw.cli import mailing, render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import discover
from git_paw.session.talking import verbs

app = command()


@app.command()
def tell(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A branch, an agent id, supervisor or user.")
    ],
    text: mailing.Words,
    as_json: Json = False,
) -> None:
    """Leave a message, or an answer, in an agent's inbox.

    Unlike `send`, it does not interrupt. An agent that is idle is told that mail is waiting.
    """
    repo = discover()
    sent = verbs.tell(repo, mailing.reader(repo), agent, mailing.words(text))
    render.result(as_json, sent, [sent.summary])
