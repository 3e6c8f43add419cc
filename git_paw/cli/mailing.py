"""What the commands that write and read mail share."""

import sys
from typing import Annotated

import typer

from git_paw.broker.messages import MAX_BYTES
from git_paw.git.repo import Repo
from git_paw.session.talking import verbs

Words = Annotated[str, typer.Argument(metavar="TEXT", help="The text; - reads it from stdin.")]


def words(text: str) -> str:
    if text != "-":
        return text
    return sys.stdin.buffer.read(MAX_BYTES + 1).decode("utf-8-sig", errors="replace")


def reader(repo: Repo) -> str:
    """A user at a terminal stays the user in an agent's worktree, and takes none of its mail."""
    return verbs.caller(repo, by_folder=not sys.stdin.isatty())
