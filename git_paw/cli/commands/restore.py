import shlex
import time
from typing import Annotated

import typer

from git_paw.cli import context, render
from git_paw.cli.parts import Json, command
from git_paw.cli.render import Line
from git_paw.errors import UsageError
from git_paw.git.repo import discover
from git_paw.session import restore as restoring
from git_paw.text import count, duration, size

app = command()


@app.command()
def restore(
    branch: Annotated[
        str | None,
        typer.Argument(metavar="BRANCH", help="A branch, for its newest entry, or an entry's ID."),
    ] = None,
    empty: Annotated[
        bool, typer.Option("--empty", help="Delete everything in the trash, for good.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the trash, or bring a removed worktree back.

    The worktree returns as it was: edits, staged versions, new and ignored files. In a live
    session its agent is launched again. Nothing is overwritten.
    """
    if empty and branch is not None:
        raise UsageError("--empty frees the whole trash, and takes no branch", "Give only one.")
    if empty:
        number = restoring.empty(discover())
        render.result(as_json, {"deleted": number}, [f"Deleted {count(number, 'worktree')}"])
    elif branch is None:
        items = restoring.contents(discover())
        render.result(as_json, {"trash": items}, _listed(items))
    else:
        restored = restoring.restore(*context.configured(), branch)
        render.result(as_json, restored._asdict(), _restored(restored))


def _listed(items: list[restoring.Item]) -> list[Line]:
    if not items:
        return ["The trash is empty"]
    now = time.time()
    rows = [
        [
            item.branch,
            f"{duration(now - item.removed_at)} ago",
            f"in {duration(item.expires_at - now)}",
            size(item.bytes),
            item.id,
        ]
        for item in items
    ]
    heading = ["BRANCH", "REMOVED", "EXPIRES", "SIZE", "ID"]
    return [*render.table(heading, rows), "To bring one back: git paw restore BRANCH"]


def _restored(restored: restoring.Restored) -> list[Line]:
    lines: list[Line] = [f"Restored {restored.branch} to {render.near(restored.worktree_path)}"]
    if restored.detached:
        lines.append(
            "  Its branch has moved on or is in use, so its HEAD is detached where it was."
        )
    if restored.launched:
        lines.append("  Its agent is running again.")
    elif restored.in_session:
        lines.append("  To launch its agent: git paw start")
    elif not restored.detached:
        lines.append(
            f"  To give it an agent: git paw start --branches {shlex.quote(restored.branch)}"
        )
    return lines
