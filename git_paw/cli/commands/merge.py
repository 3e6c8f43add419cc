import logging
import sys
from typing import Annotated

import typer

from git_paw.cli import context, render
from git_paw.cli.landings import landing_lines
from git_paw.cli.parts import Json, command
from git_paw.errors import UsageError
from git_paw.git.repo import Repo
from git_paw.landing import queue, scratch
from git_paw.landing.finished import finished
from git_paw.session.reconcile import reading, required
from git_paw.session.state import mail
from git_paw.session.state.record import Agent, Session

app = command()
log = logging.getLogger(__name__)


@app.command()
def merge(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="Default: those that have reported done."),
    ] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every agent, in launch order.")] = False,
    squash: Annotated[bool, typer.Option("--squash", help="One commit for each agent.")] = False,
    into: Annotated[
        str | None,
        typer.Option("--into", metavar="BRANCH", help="Where to land. Default: the agent's base."),
    ] = None,
    committed_only: Annotated[
        bool,
        typer.Option("--committed-only", help="Merge its commits, and leave uncommitted work out."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would merge; run and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Test each agent's merge, and land it if it passes.

    The configured fmt, lint, build and test commands run on the merged commit in a scratch
    worktree, and only then does the base move. A conflict or a failure goes back to that agent,
    the others go on, and the exit code is 1. Nothing is pushed.
    """
    if names and everyone:
        raise UsageError("--all takes no agent names", "Give one or the other.")
    repo, config = context.configured()
    session = required(reading(repo)).session
    if names:
        agents = list({agent.id: agent for agent in map(session.find, names)}.values())
    elif everyone:
        agents = session.roster
    else:
        agents = _those_done(repo, session)
    if agents and not config.supervisor.commands():
        why = scratch.NO_COMMAND.capitalize()
        log.warning("the result is untested\n%s.\n%s", why, scratch.CONFIGURE)
    options = queue.Options(squash, into, dry_run, committed_only)
    landings = []
    for landing in queue.merge(repo, config, agents, options, sys.stderr):
        landings.append(landing)
        if not as_json:  # At once, so that a queue that is cut short has said what it did.
            render.show(landing_lines(landing))
    nobody = [] if agents else ["No agent is done. Name some, or use --all."]
    render.result(as_json, {"dry_run": dry_run, "merges": landings}, nobody)
    if not all(landing.ok for landing in landings):
        raise typer.Exit(1)


def _those_done(repo: Repo, session: Session) -> list[Agent]:
    """In the order of their reports. One that `status` shows as done is not passed over unsaid."""
    done, reports = finished(repo, session), mail.reports(repo, session)
    for agent in session.roster:
        if agent.id in reports and agent.id not in done and reports[agent.id].status == "done":
            log.info(
                "%s is left out: a commit, a task or feedback came after its report.", agent.branch
            )
    return sorted((a for a in session.roster if a.id in done), key=lambda a: done[a.id])
