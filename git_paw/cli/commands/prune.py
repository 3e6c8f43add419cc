from typing import Annotated

import typer

from git_paw.cli import context, outcomes, render
from git_paw.cli.parts import Json, command
from git_paw.cli.render import Line
from git_paw.landing.prune import prune as prune_agents

app = command()


@app.command()
def prune(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Remove the agents whose work has landed.

    Squash and rebase merges count. An agent stays if it has uncommitted work or no commits yet,
    or is starting, working or waiting. Nothing is fetched, so pull a remote merge first.
    """
    pruned = prune_agents(*context.configured(), dry_run=dry_run)
    lines: list[Line] = []
    for outcome in pruned.removed:
        lines += [f"Would remove {outcome.branch}"] if dry_run else outcomes.removed_lines(outcome)
    lines += [f"Kept {each.branch}: {each.reason}" for each in pruned.kept]
    render.result(as_json, pruned, lines or ["This session has no agents."])
