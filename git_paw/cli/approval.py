"""Showing what a tracked config asks for, and asking."""

import sys

from git_paw.cli import render
from git_paw.cli.parts import confirm
from git_paw.cli.render import Line, Styled
from git_paw.configuring.settings import Review


def lines(review: Review) -> list[Line]:
    """Since an earlier approval, + marks what is new and - what is gone."""
    texts = [value.text for value in review.values]
    if not review.approved:
        return [f"  {text}" for text in texts]
    return [
        *(f"  {text}" for text in texts if text in review.approved),
        *(Styled(f"- {text}", "dim") for text in sorted(review.approved - set(texts))),
        *(Styled(f"+ {text}", "yellow") for text in texts if text not in review.approved),
    ]


def ask(review: Review) -> None:
    how = "has changed since you approved it" if review.approved else "comes with the repository"
    heading = [
        f"{render.near(review.path)} {how}.",
        "These values can run commands as you, widen permissions or send data:",
    ]
    render.show([*heading, *lines(review)], sys.stderr)
    confirm("Approve them?")
