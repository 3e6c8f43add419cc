import math
from typing import Annotated

import typer

from git_paw.cli import mailing, render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import discover
from git_paw.session.talking import verbs
from git_paw.session.talking.inbox import Inbox, document, lines

app = command()


@app.command()
def inbox(
    wait: Annotated[bool, typer.Option("--wait", help="Wait until there is new mail.")] = False,
    timeout: Annotated[
        int | None,
        typer.Option("--timeout", metavar="SECONDS", min=0, help="Wait this long, then exit 1."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show read mail too.")] = False,
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="AGENT", help="Look at its mail, and leave it unread."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Read your new mail.

    In your own shell, that is the mail for you and for the supervisor, such as agents' questions.
    """
    repo = discover()
    own = Inbox(repo, verbs.member(repo, agent) if agent else mailing.reader(repo))
    waits = wait or timeout is not None
    in_time = not waits or own.wait(math.inf if timeout is None else timeout)
    page = own.after(0) if everything else own.unread()
    while page.more and (everything or agent):  # No second call would get further.
        earlier, page = page.entries, own.after(page.last_seq)
        page.entries[:0] = earlier
    render.result(as_json, document(page), lines(page))
    if not agent:
        own.mark_read(page)
    if not in_time:
        raise typer.Exit(1)
