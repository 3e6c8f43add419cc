import typer

from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.cli.render import Line, Styled
from git_paw.git.repo import discover
from git_paw.landing.conflicts import conflicts as predict
from git_paw.text import listing

app = command()


@app.command()
def conflicts(as_json: Json = False) -> None:
    """Show which agents would conflict, and in which files.

    git merges each pair of agents, and each agent with its base, in memory. Uncommitted and
    new files count, and nothing is changed. Exits with 1 if there is a conflict.
    """
    found = predict(discover())
    lines: list[Line] = []
    for conflict in found.conflicts:
        one, other = conflict.branches
        title = f"{one} conflicts with {'its base ' * conflict.with_base}{other}:"
        lines += [Styled(title, "red"), listing(conflict.files, 20)]
    for each in found.unchecked:
        lines += [Styled(f"{each.branch} could not be checked:", "yellow"), f"  {each.reason}"]
    render.result(as_json, found, lines or ["No conflicts"])
    if lines:
        raise typer.Exit(1)
