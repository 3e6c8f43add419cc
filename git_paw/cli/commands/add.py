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
)
from git_paw.errors import UsageError
from git_paw.session.starting import choices, prompts
from git_paw.session.starting.plan import Request, Wanted
from git_paw.session.starting.start import start
lazy from git_paw.session.starting import from_specs

app = command()


@app.command()
def add(
    branch: Annotated[
        str | None,
        typer.Argument(metavar="BRANCH", help="An existing or new branch. A spec has its own."),
    ] = None,
    cli: CliName = None,
    base: BaseRef = None,
    prompt: Prompt = None,
    prompt_file: PromptFile = None,
    from_spec: Annotated[
        str | None,
        typer.Option("--from-spec", metavar="ID", help="Take the branch and task from a spec."),
    ] = None,
    specs_format: SpecsFormat = None,
    force: ForceSpecs = False,
    as_json: Json = False,
) -> None:
    """Add an agent to the session.

    It runs the session's CLI unless --cli names another. A stopped session is brought back.
    """
    if branch is None and from_spec is None:
        raise UsageError("add needs a branch", "Name one, or a spec with --from-spec.")
    task = prompts.given(prompt, prompt_file)
    repo, config = context.configured()
    wanted = Wanted(branch or "")
    if from_spec is not None:
        found = from_specs.one(repo, config, from_spec, specs_format, cli)
        (spec,) = asking.about_uncommitted(found, force=force, ask=True)
        wanted = spec._replace(branch=branch or spec.branch)
    request = Request(choices.with_task([wanted], task), cli, base, only_add=True)
    started = start(repo, config, request)
    render.result(as_json, outcomes.started_document(started), outcomes.started_lines(started))
