"""Opening a session: bringing its record in line with git and tmux, whatever happened."""

import contextlib
import copy
import logging
from collections.abc import Iterator
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import exists, read_optional
from git_paw.git import worktrees
from git_paw.git.repo import Repo
from git_paw.session.state import keeper, lock, moves, record, views
from git_paw.session.state.live import Live, look, note_panes
from git_paw.session.state.record import Session
lazy from git_paw.session.removal import disposal, rubbish, trash

log = logging.getLogger(__name__)


class Opened(NamedTuple):
    session: Session
    live: Live


@contextlib.contextmanager
def editing(
    repo: Repo, *, wait: bool = True, revive: bool = True, expire: bool = True
) -> Iterator[Opened | None]:
    """The session under the lock, to change it. `revive` brings a dead broker back."""
    with lock.locked(repo, wait=wait):
        try:
            trash.tidy(repo, expire=expire)
            yield _open(repo, revive)
        finally:
            rubbish.sweep(repo)


def reading(repo: Repo) -> Opened | None:
    """The session, to look at it. It is mended on the way, unless another command is at work."""
    session = record.load(repo)
    if session is None:
        return None
    opened = Opened(session, look(session))
    if _needs_mending(repo, opened):
        # A look must work on a full disk too, and where the git directory is read-only.
        with contextlib.suppress(lock.Busy, OSError), editing(repo, wait=False) as mended:
            return mended
    return opened


def required(opened: Opened | None) -> Opened:
    if opened is None:
        raise record.NoSession
    return opened


def _needs_mending(repo: Repo, opened: Opened) -> bool:
    session, live = opened
    return (
        session.common_dir != str(repo.common_dir)
        or session.roster != session.agents
        or not _is_intact(repo)
        or lock.was_killed(repo)
        or _daemon_is_missing(repo, opened)
        or not exists(views.discovery_path(repo, session))
        or any(
            not exists(agent.worktree)
            or agent.pane_id != (live.panes[agent.id].id if agent.id in live.panes else None)
            for agent in session.agents
        )
    )


def _daemon_is_missing(repo: Repo, opened: Opened) -> bool:
    session, live = opened
    return live.running and session.status != "stopped" and not keeper.is_running(repo)


def _open(repo: Repo, revive: bool) -> Opened | None:
    session, intact = record.load(repo), _is_intact(repo)
    for path in record.damaged(repo) if not intact or session is None else ():
        log.warning("%s was damaged, and is %s", path, "made again" if session else "dropped")
    if session is None:
        record.erase(repo)
        return None
    before = copy.deepcopy(session)
    if session.common_dir != str(repo.common_dir) and not moves.follow_repo(repo, session):
        views.erase(repo, session)
        return None
    opened = Opened(session, look(session))
    moves.follow_worktrees(repo, session, opened.live)
    note_panes(session, opened.live)
    try:
        _settle_intents(repo, session)
        if revive and _daemon_is_missing(repo, opened):
            keeper.revive(repo, session)
        if session != before or not intact:
            record.store(repo, session)
    except (PawError, OSError) as error:
        if revive:
            raise
        log.warning("%s", error)  # Whatever else is wrong, the agents can be stopped.
    views.publish(repo, session)
    return opened


def _is_intact(repo: Repo) -> bool:
    first, second = map(read_optional, record.paths(repo))
    return first == second and first is not None and first.endswith(b"\n}\n")


def _settle_intents(repo: Repo, session: Session) -> None:
    """Finish or undo what a killed command began."""
    if session.roster == session.agents:
        return
    if adding := [agent for agent in session.agents if agent.phase == "adding"]:
        log.info("Undoing an interrupted start of %s", ", ".join(a.branch for a in adding))
        disposal.undo_adding(repo, session, adding)
    for agent in [agent for agent in session.agents if agent.phase == "removing"]:
        found = worktrees.find(repo, agent.key)
        if found and found.is_at(agent.worktree):
            agent.phase = "ready"  # Nothing has moved yet, and the user may have gone on working.
            continue
        log.info("Finishing the interrupted removal of %s", agent.branch)
        if found and found.lock == trash.LOCK_REASON:
            log.info("Its work is in the trash: git paw restore %s", agent.id)
        elif found:
            disposal.clear_away(repo, agent)
        disposal.forget(repo, session, [agent])
