import sys
from typing import Annotated

import typer
from msgspec import structs

from git_paw.cli import render
from git_paw.cli.parts import AgentName, Json, command
from git_paw.cli.render import Colour, Line, Span, Styled
from git_paw.git.repo import discover
from git_paw.session import diffs
from git_paw.text import count, patch_lines

app = command()

_COLOURS: dict[str, Colour] = {"header": "bold", "+": "green", "-": "red", "@": "cyan"}


@app.command()
def diff(
    agent: AgentName,
    stat: Annotated[bool, typer.Option("--stat", help="Only count the changed lines.")] = False,
    as_json: Json = False,
) -> None:
    """Show an agent's work against its base, committed or not.

    New files are included. Piped, the output is a patch for `git apply`.
    """
    repo = discover()
    found = diffs.locate(repo, agent)
    if stat or as_json:
        counted = diffs.stat(repo, found)
        document = {"branch": found.branch, "agent_id": found.id, **structs.asdict(counted)}
        if not stat:
            document["patch"] = diffs.patch(repo, found, binary=True)
        render.result(as_json, document, _stat_lines(counted))
    else:
        patch = diffs.patch(repo, found, binary=not sys.stdout.isatty())
        render.exact(patch, (Styled(line, _COLOURS.get(kind)) for line, kind in patch_lines(patch)))


def _stat_lines(counted: diffs.Stat) -> list[Line]:
    if not counted.files:
        return ["No changes"]
    total = (
        f"{count(len(counted.files), 'file')} changed, {count(counted.insertions, 'insertion')}, "
        f"{count(counted.deletions, 'deletion')}"
    )
    return [*render.table([], [_row(file) for file in counted.files]), total]


def _row(file: diffs.FileStat) -> list[Span]:
    name = f"{file.renamed_from} => {file.path}" if file.renamed_from else file.path
    if file.binary:
        return ["binary", "", name]
    return [Styled(f"+{file.insertions}", "green"), Styled(f"-{file.deletions}", "red"), name]
