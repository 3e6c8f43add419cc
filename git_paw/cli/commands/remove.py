from typing import Annotated

import typer

from git_paw.cli import context, outcomes, render
from git_paw.cli.parts import AgentName, Json, command
from git_paw.session.remove import remove as remove_agent

app = command()


@app.command()
def remove(
    agent: AgentName,
    force: Annotated[
        bool, typer.Option("--force", help="Put uncommitted work in the trash, and go on.")
    ] = False,
    keep_worktree: Annotated[
        bool, typer.Option("--keep-worktree", help="Leave the worktree and branch as they are.")
    ] = False,
    as_json: Json = False,
) -> None:
    """End one agent and remove its worktree.

    Whatever cannot be made again goes to the trash, where `git paw restore` finds it. The
    branch is deleted only if git-paw made it and its work has landed.
    """
    repo, config = context.configured()
    outcome = remove_agent(repo, config, agent, force=force, keep_worktree=keep_worktree)
    render.result(as_json, outcome, outcomes.removed_lines(outcome))
