from git_paw.cli import render
from git_paw.cli.parts import Json, command
from git_paw.git.repo import discover
from git_paw.session.pause import pause as pause_session
from git_paw.session.state.live import status_of

app = command()


@app.command()
def pause(as_json: Json = False) -> None:
    """Detach every terminal, and leave the agents running."""
    opened = pause_session(discover())
    if opened is None:
        render.result(as_json, {"session": None}, ["No session to pause"])
        return
    name = opened.session.name
    line = f"Paused {name}. Its agents keep running; `git paw start` attaches."
    if not opened.live.running:
        line = f"{name} is not running. `git paw start` brings it back."
    render.result(as_json, {"session": name, "status": status_of(*opened)}, [line])
