"""The terminals that are attached to a server."""

import time

from git_paw.tmux.server import Server


def typed_in(server: Server, seconds: float) -> set[str]:
    """The ids of the panes that have the focus of a user who has just used the keyboard."""
    listed = server.ask("list-clients", "-F", "#{client_activity} #{pane_id}") or ""
    rows = (line.partition(" ") for line in listed.splitlines())
    return {pane_id for when, _, pane_id in rows if time.time() - int(when or 0) < seconds}
