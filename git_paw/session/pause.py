"""`pause`: detach from a session, and leave its agents running."""

from git_paw import lifetime
from git_paw.git.repo import Repo
from git_paw.session.reconcile import Opened, editing
from git_paw.session.state import views


def pause(repo: Repo) -> Opened | None:
    with editing(repo) as opened:
        if opened and opened.live.running:
            session, live = opened
            session.status = "paused"
            views.save(repo, session)
            if live.session_id:
                # Last, because the terminal that shows our answer may be one of them.
                lifetime.at_exit.callback(
                    live.server.each, [["detach-client", "-s", live.session_id]]
                )
        return opened
