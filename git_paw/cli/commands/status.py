import os
import shutil
import sys
from typing import Annotated

import typer

from git_paw.agents.activity import State
from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.cli.render import Colour, Line, Span, Styled
from git_paw.git.repo import discover
from git_paw.session.overview import Overview, overview
from git_paw.session.status import AgentStatus, SessionStatus
from git_paw.session.status import status as session_status
from git_paw.text import one_line

app = command()

_COLOURS: dict[State, Colour] = {"working": "green", "waiting": "yellow", "exited": "red"}
_NONE = "No session. To start one: git paw start --branches BRANCH,..."


@app.command()
def status(
    every: Annotated[bool, typer.Option("--all", help="The sessions of every repository.")] = False,
    as_json: Json = False,
) -> None:
    """Show each agent's state and its work."""
    if every:
        everything = overview()
        render.result(as_json, everything, _overview_lines(everything) or [_NONE])
    elif found := session_status(discover()):
        render.result(as_json, found, _lines(found))
    else:
        render.result(as_json, {"session": None}, [_NONE])


def _overview_lines(everything: Overview) -> list[Line]:
    lines: list[Line] = []
    for found in everything.sessions:
        lines += ["", Styled(found.repo_path, "cyan"), *_lines(found)]
    for lost in everything.unreachable:
        advice = ". `git paw purge --stale` forgets it." if lost.gone else ""
        lines += ["", Styled(lost.repo_path, "cyan"), f"Cannot be shown: {lost.reason}{advice}"]
    return lines[1:]


def _lines(found: SessionStatus) -> list[Line]:
    title: list[Span] = [Styled(found.session, "bold"), f": {found.status}"]
    if found.supervisor:
        title.append(f", supervisor {found.supervisor}")
    if not found.tmux_running:
        title.append(". `git paw start` brings it back.")
    if not found.worktrees:
        return [title]
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
    heading, *rows = _table(found.worktrees, columns)
    lines = [title, heading]
    for agent, row in zip(found.worktrees, rows, strict=True):
        lines.append(row)
        if agent.report_message:
            lines.append(Styled(render.cut(f"  {one_line(agent.report_message)}", columns), "dim"))
    return lines


def _table(agents: list[AgentStatus], columns: int) -> list[Line]:
    """A branch's name is never cut. To make room, the columns that say least are left out."""
    rows = [_row(agent) for agent in agents]
    spare = [*["REPORT"] * (not any(agent.report for agent in agents)), "CLI", "BEHIND"]
    for left_out in range(len(spare) + 1):
        heading = [title for title in rows[0] if title not in spare[:left_out]]
        lines = render.table(heading, [[row[title] for title in heading] for row in rows])
        if max(map(render.width, lines)) <= columns:
            break
    return lines


def _row(agent: AgentStatus) -> dict[str, Span]:
    code = "" if agent.exit_code is None else f" {agent.exit_code}"
    code += ": check pane" if agent.check_pane else ""
    counts = {"DIRTY": agent.dirty, "AHEAD": agent.ahead, "BEHIND": agent.behind}
    return {
        "BRANCH": agent.branch,
        "CLI": os.path.basename(agent.cli),
        "STATE": Styled(agent.state + code, _COLOURS.get(agent.state)),
        "REPORT": agent.report or "-",
        **{title: "?" if number is None else str(number) for title, number in counts.items()},
    }
