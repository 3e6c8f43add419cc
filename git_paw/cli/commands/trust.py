from typing import Annotated

import typer

from git_paw.cli import approval, render
from git_paw.cli.parts import Json, command, on_terminal
from git_paw.cli.render import Line
from git_paw.configuring import settings
from git_paw.configuring import trust as trusting
from git_paw.git.repo import discover

app = command()


@app.command()
def trust(
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the approval back.")] = False,
    as_json: Json = False,
) -> None:
    """Approve the commands in this repository's tracked config.

    On a terminal it shows them and asks. Without one it approves them, and prints what it
    approved. A change to any of them needs approval again.
    """
    repo = discover()
    if revoke:
        trusting.revoke(repo)
        render.result(as_json, {"approved": []}, ["Nothing is approved in this repository now"])
        return
    review = settings.review(repo)
    name = render.near(review.path)
    lines: list[Line] = [f"Approved in {name}:", *approval.lines(review)]
    if review.pending:
        if on_terminal():
            approval.ask(review)
            lines = [f"Approved {name}"]
        trusting.approve(repo, review.values)
    elif not review.values:
        lines = ["Nothing needs approval: no tracked config runs or sends anything here"]
    document = {"config": review.path, "approved": [value.text for value in review.values]}
    render.result(as_json, document, lines)
