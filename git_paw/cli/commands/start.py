import sys
from typing import Annotated

import typer

from git_paw.cli import asking, context, outcomes, render
from git_paw.cli.parts import (
    BaseRef,
    CliName,
    ForceSpecs,
    Json,
    Prompt,
    PromptFile,
    SpecsFormat,
    command,
    on_terminal,
)
from git_paw.errors import UsageError
from git_paw.session.starting import choices, prompts, windows
from git_paw.session.starting.plan import Request, Wanted
from git_paw.session.starting.start import start as start_session
lazy from git_paw.cli.landings import see_through
lazy from git_paw.landing.unattended import require_checks
lazy from git_paw.session.starting import from_specs

app = command()


@app.command()
def start(
    branches: Annotated[
        str | None,
        typer.Option("--branches", metavar="BRANCHES", help="A comma list: one agent for each."),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option("--preset", metavar="PRESET", help="The branches and CLI of [presets.NAME]."),
    ] = None,
    from_all_specs: Annotated[
        bool, typer.Option("--from-all-specs", help="One agent for each pending spec.")
    ] = False,
    specs: Annotated[
        str | None,
        typer.Option("--specs", metavar="IDS", help="A comma list: one agent for each spec."),
    ] = None,
    specs_format: SpecsFormat = None,
    cli: CliName = None,
    base: BaseRef = None,
    prompt: Prompt = None,
    prompt_file: PromptFile = None,
    supervisor: Annotated[
        bool | None,
        typer.Option(
            "--supervisor/--no-supervisor", help="Add a CLI that answers agents and merges."
        ),
    ] = None,
    unattended: Annotated[
        bool,
        typer.Option("--unattended", help="Stay, and merge each agent that reports done."),
    ] = False,
    rebase: Annotated[
        bool,
        typer.Option("--rebase/--no-rebase", help="Rebase clean existing branches onto the base."),
    ] = False,
    force: ForceSpecs = False,
    detach: Annotated[bool, typer.Option("--detach", help="Do not attach.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start a session, bring one back, or attach to it.

    Each agent gets a branch, a worktree and a tmux pane. Branches that a session lacks are
    added to it, and agents that have exited are launched again. Nothing is ever deleted.
    With no session and no branches named, it asks for them on a terminal.
    """
    if specs is not None and (from_all_specs or not _items(specs)):
        raise UsageError("--specs takes the ids of some specs", "For all: only --from-all-specs.")
    if specs_format and not (specs or from_all_specs):
        raise UsageError("--specs-format starts no spec", "Add --from-all-specs or --specs.")
    if unattended and detach:
        raise UsageError("--unattended stays in the foreground", "Leave out --detach.")
    task = prompts.given(prompt, prompt_file)
    repo, config = context.configured()
    if unattended:
        require_checks(config)
        supervisor = supervisor is not False
    wanted = choices.of_preset(config, preset, cli) if preset is not None else []
    wanted += [Wanted(name) for name in _items(branches)]
    if specs or from_all_specs:
        found = from_specs.several(repo, config, _items(specs), specs_format, cli)
        if not found.pending and not wanted:
            nothing = {"session": None, "dry_run": dry_run, "worktrees": wanted}
            render.result(as_json, nothing, [f"No spec is pending in {found.place}"])
            return
        wanted += asking.about_uncommitted(found, force=force, ask=not dry_run)
    request = Request(wanted, cli, base, supervisor, dry_run, rebase=rebase)
    request = request._replace(
        agents=choices.with_task(asking.for_the_rest(repo, config, request), task)
    )
    started = start_session(repo, config, request)
    if unattended and not dry_run:
        see_through(repo, config, started, as_json)
        return
    document = outcomes.started_document(started, dry_run=dry_run)
    render.result(as_json, document, outcomes.started_lines(started, dry_run=dry_run))
    if dry_run or as_json:
        return
    if on_terminal() and sys.stdout.isatty() and not detach:
        windows.attach(started.live)
    else:
        render.show([f"To attach: git paw start (or: tmux attach -t '={started.session.name}')"])


def _items(text: str | None) -> list[str]:
    return [item.strip() for item in (text or "").split(",") if item.strip()]
