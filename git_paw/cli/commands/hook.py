import os
import sys
from typing import Annotated

import typer

from git_paw.cli import context, render
from git_paw.cli.parts import Json, command
from git_paw.errors import PawError
from git_paw.git.repo import discover
from git_paw.shell import hooking, prepush, pushes

app = command()


@app.callback()
def hook() -> None:
    """Check each push with a pre-push hook."""


@app.command()
def install(as_json: Json = False) -> None:
    """Install the hook in this repository.

    An existing hook keeps running, after ours. Under core.hooksPath nothing is edited, and the
    lines to add are printed instead.
    """
    done = hooking.install(discover())
    how = "Installed the pre-push hook" if done.changed else "The hook is active already"
    lines = [f"{how}: {render.near(done.path or '')}"]
    if done.earlier:
        lines.append(f"  Your earlier hook runs after it: {render.near(done.earlier)}")
    render.result(as_json, done._asdict(), lines)


@app.command()
def uninstall(as_json: Json = False) -> None:
    """Remove the hook, and put an earlier one back."""
    done = hooking.uninstall(discover())
    lines = ["Removed the pre-push hook" if done.changed else "The hook is not installed"]
    if done.earlier:
        lines.append(f"  Your earlier hook is back: {render.near(done.earlier)}")
    render.result(as_json, done._asdict(), lines)


@app.command()
def run(
    remote: Annotated[
        str,
        typer.Argument(
            metavar="REMOTE",
            envvar="PRE_COMMIT_REMOTE_NAME",
            show_envvar=False,
            help="The remote.",
        ),
    ] = "origin",
    url: Annotated[str | None, typer.Argument(metavar="URL", help="Its address.")] = None,
    as_json: Json = False,
) -> None:
    """Do what the hook does, for another hook manager.

    It takes pre-push's arguments and input. Typed on a terminal, it checks HEAD.
    """
    repo = pushes.pushed_from()
    if sys.stdin.isatty():
        updates = [pushes.Update("HEAD", "HEAD", None)]
    else:
        updates = pushes.parse(os.fsdecode(sys.stdin.buffer.read()))
        pushes.guard(repo, updates, remote)
    reports = {}
    if any(update.new for update in updates):
        try:
            push = prepush.Push(repo, context.config_of(repo), updates, remote)
            reports = prepush.run(push, sys.stderr)
        except PawError as error:
            raise PawError(error.cause, f"{error.remedy}\n{prepush.OVERRIDE}".strip()) from None
    failure = prepush.blocked(reports)
    render.result(as_json, {"status": "failed" if failure else "ok", "checks": reports}, [])
    if failure:
        raise failure
