"""Following a repository or a worktree that the user has moved or copied."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

lazy import psutil

from git_paw.files import exists
from git_paw.git import worktrees
from git_paw.git.repo import Repo, git_dir_of
from git_paw.session.state import names, record, views
from git_paw.session.state.live import Live
from git_paw.session.state.record import Agent, Session

log = logging.getLogger(__name__)


def follow_repo(repo: Repo, session: Session) -> bool:
    """Mend a record that was written somewhere else. False if none of it belongs here."""
    former = repo._replace(common_dir=Path(session.common_dir), root=Path(session.root))
    copied = former.common_dir.resolve() != repo.common_dir and _lives_on(repo, former, session)
    followed = [agent for agent in session.agents if _rehome(repo, former, agent, copied)]
    session.common_dir, session.root = str(repo.common_dir), str(repo.root)
    if not copied:
        views.forget_receipt(former)
        return True
    # The panes, the broker and any worktree that was not copied too are the original's.
    session.agents, session.uid = followed, names.random_key()
    session.status, session.socket, session.broker_url = "stopped", None, None
    return bool(followed)


def follow_worktrees(repo: Repo, session: Session, live: Live) -> None:
    """Follow `git worktree move`, and a plain `mv` where the folder can be found."""
    by_key = {found.key: found for found in worktrees.registrations(repo)}
    for agent in session.roster:
        found = by_key.get(agent.key)
        if not found or not found.path:
            continue
        if found.path.is_relative_to(repo.state_dir):
            agent.phase = "removing"  # It is in the trash, and the record is a step behind.
        elif found.is_at(found.path):
            agent.path = str(found.path)
        elif found.lock is None and (found.path.is_symlink() or not exists(found.path)):
            for path in _places(repo, agent, live):
                with contextlib.suppress(OSError):
                    target = git_dir_of(path)
                    if target and not exists(target):  # A relative link, broken by the move?
                        target = git_dir_of(path, as_if_at=found.path)
                    if target == found.admin:
                        log.info("The worktree of %s has moved to %s", agent.branch, path)
                        worktrees.link(found.admin, path)
                        agent.path = str(path)
                        break


def _lives_on(repo: Repo, former: Repo, session: Session) -> bool:
    """Whether the old place still has this session, or by now other worktrees of these names."""
    original = record.load(former)
    if original and original.uid == session.uid:
        return True
    keys = {agent.key for agent in session.agents}
    ours = {found.admin.name for found in worktrees.registrations(repo) if found.key in keys}
    return any(found.admin.name in ours for found in worktrees.registrations(former))


def _rehome(repo: Repo, former: Repo, agent: Agent, copied: bool) -> bool:
    """Its worktree came along, or stayed behind."""
    found = worktrees.find(repo, agent.key)
    if found is None:
        return False
    admins = (former.common_dir / "worktrees" / found.admin.name, found.admin)
    along = Path(os.path.normpath(repo.root / os.path.relpath(agent.path, former.root)))
    places = [path for path in (along, agent.worktree) if not copied or path != agent.worktree]
    path = next((path for path in places if git_dir_of(path) in admins), None)
    if path is None and not copied and not any(map(os.path.lexists, places)):
        path = along  # Where it will be made again.
    if path:
        worktrees.link(found.admin, path)
        agent.path = str(path)
    return path is not None


def _places(repo: Repo, agent: Agent, live: Live) -> Iterator[Path]:
    """Where a link leads, where the user or the agent stands, and beside the old place."""
    standing = [agent.worktree.resolve(), repo.here]
    if live.is_alive(agent.id):
        with contextlib.suppress(psutil.Error):
            standing.append(Path(psutil.Process(live.panes[agent.id].pid).cwd()))
    for folder in standing:
        yield from (folder, *folder.parents)
    for pattern in ("*/.git", "*/*/.git"):
        yield from (link.parent.resolve() for link in agent.worktree.parent.glob(pattern))
