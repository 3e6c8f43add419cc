from typing import Annotated

import typer

from git_paw.cli import mailing, render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import discover
from git_paw.session.talking import inbox, verbs

app = command()


@app.command()
def ask(
    text: mailing.Words,
    timeout: Annotated[
        int, typer.Option("--timeout", metavar="SECONDS", min=0, help="How long to wait.")
    ] = inbox.ANSWER_SECONDS,
    as_json: Json = False,
) -> None:
    """Ask the supervisor a question, and wait for the answer.

    With no supervisor, the user is asked. The answer is printed with any other new mail. One that
    comes too late goes to the inbox.
    """
    repo = discover()
    own = inbox.Inbox(repo, mailing.reader(repo))
    sent = verbs.ask(repo, own.name, mailing.words(text))
    if own.wait_for_answer(sent.seq, timeout):
        page = own.unread()
        document = {"seq": sent.seq, "answered": True, **inbox.document(page)}
        render.result(as_json, document, inbox.lines(page))
        own.mark_read(page)
    else:
        document = {"seq": sent.seq, "answered": False, "messages": []}
        render.result(as_json, document, [sent.summary, inbox.NO_ANSWER])
