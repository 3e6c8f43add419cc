"""`stop`: end a session's processes. Its worktrees and record stay for the next `start`."""

import logging

from git_paw.git.repo import Repo
from git_paw.session.reconcile import editing
from git_paw.session.removal import halting
from git_paw.session.state import views
from git_paw.session.state.record import Session

log = logging.getLogger(__name__)


def stop(repo: Repo) -> Session | None:
    with editing(repo, revive=False) as opened:
        if opened is None:
            return None
        halting.halt_session(repo, *opened)
        try:
            views.save(repo, opened.session)
        except OSError as error:  # Such as a full disk, which may be why the user stops.
            log.warning("it will show as stale, for the record cannot be written: %s", error)
        return opened.session
