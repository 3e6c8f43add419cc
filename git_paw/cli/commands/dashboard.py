import sys

from git_paw.cli.parts import command, on_terminal
from git_paw.errors import PawError
from git_paw.git.repo import discover
from git_paw.session.reconcile import reading, required
from git_paw.session.starting import windows
from git_paw.session.state.live import look
lazy from git_paw.dashboard.app import Dashboard

app = command()


@app.command()
def dashboard() -> None:
    """Watch and steer all agents on one screen.

    It shows each agent's state, report, diff size and conflicts, the screen or diff of the chosen
    one, and the messages. Its last line lists the keys. Closing it harms nothing.
    """
    repo = discover()
    session = required(reading(repo)).session
    if not (on_terminal() and sys.stdout.isatty()):
        raise PawError(
            "the dashboard needs a terminal", "In a script, use `git paw status --json`."
        )
    screen = Dashboard(repo)
    try:
        jumped = screen.run()
    finally:
        screen.feed.stop()
    if jumped:
        windows.attach(look(session))
    sys.exit(screen.return_code)
