import sys
from typing import Annotated

import typer

from git_paw.cli import context, outcomes, render
from git_paw.cli.parts import Json, command, confirm, on_terminal
from git_paw.cli.render import Line
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session import purge as purging
from git_paw.session.reconcile import reading
from git_paw.text import count, listing

app = command()


@app.command()
def purge(
    force: Annotated[bool, typer.Option("--force", help="Do not ask.")] = False,
    stale: Annotated[
        bool,
        typer.Option("--stale", help="Only a crashed session; worktrees that hold work stay."),
    ] = False,
    as_json: Json = False,
) -> None:
    """End the session and remove all its worktrees.

    It says what is at stake, and asks. Whatever cannot be made again goes to the trash, and
    branches with unmerged commits are kept.
    """
    repo, config = context.configured()
    if not force and not stale:
        _ask(repo)
    purged = purging.purge(repo, config, only_stale=stale)
    lines: list[Line] = [f"No {'stale ' if stale else ''}session to purge"]
    if purged:
        lines = [*outcomes.removed_lines(outcome) for outcome in purged.outcomes]
        lines.append(f"Purged {purged.session}")
    if stale and (lost := purging.forget_lost_receipts()):
        lines.append(f"Forgot {count(lost, 'session')} whose repository is gone")
    document = {"session": purged and purged.session, "removed": purged.outcomes if purged else []}
    render.result(as_json, document, lines)


def _ask(repo: Repo) -> None:
    opened = reading(repo)
    if opened is None:
        return
    stakes = purging.at_stake(repo, opened.session)
    lines: list[Line] = [
        f"This ends {opened.session.name} and removes {count(len(stakes), 'worktree')}:"
    ]
    for stake in stakes:
        kept = stake.unsaved.everything
        notes = ["unmerged commits, so the branch is kept"] * stake.unmerged
        notes += ["these go to the trash:"] * bool(kept)
        lines.append(f"  {stake.agent.branch}: {'; '.join(notes) or 'nothing at stake'}")
        lines += [f"  {line}" for line in listing(kept, 5).splitlines()]
    render.show(lines, sys.stderr)
    if not on_terminal():
        raise PawError("purge asks first, and there is no terminal", "Use --force to go on.")
    confirm("Purge?")
