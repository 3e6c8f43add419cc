from typing import Annotated

import typer

from git_paw.cli import render
from git_paw.cli.parts import Json, command, confirm, on_terminal
from git_paw.git.repo import discover
from git_paw.session.reconcile import reading
from git_paw.session.stop import stop as stop_session
from git_paw.text import count

app = command()


@app.command()
def stop(
    force: Annotated[bool, typer.Option("--force", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """End the agents and the broker, and keep all work.

    Every process that the agents started is ended too. Worktrees and branches stay, and
    `git paw start` brings the session back.
    """
    repo = discover()
    if on_terminal() and not force and (opened := reading(repo)) and opened.live.running:
        agents = count(len(opened.session.agents), "agent")
        confirm(f"Stop {opened.session.name} and its {agents}? The worktrees stay.")
    session = stop_session(repo)
    if session is None:
        render.result(as_json, {"session": None}, ["No session to stop"])
    else:
        lines = [f"Stopped {session.name}. Its worktrees stay; `git paw start` brings it back."]
        render.result(as_json, {"session": session.name, "status": "stopped"}, lines)
