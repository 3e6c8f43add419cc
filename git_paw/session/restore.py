"""`restore`: list the trash, bring an entry back, or empty it."""

import logging
import os
from typing import NamedTuple

from msgspec import Struct, structs

from git_paw.agents import profiles
from git_paw.broker.listener import free_port
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.files import files_below
from git_paw.git import parking, worktrees
from git_paw.git.repo import Repo
from git_paw.session.reconcile import Opened, editing
from git_paw.session.removal import trash
from git_paw.session.starting import gate
from git_paw.session.starting.plan import MAX_AGENTS
from git_paw.session.starting.start import launch
from git_paw.session.state import names, views
from git_paw.session.state.record import SUPERVISOR

log = logging.getLogger(__name__)


class Item(Struct):
    id: str
    branch: str
    path: str
    kept: list[str]
    bytes: int
    removed_at: float
    expires_at: float


class Restored(NamedTuple):
    branch: str
    worktree_path: str
    detached: bool  # It was on its branch, which has moved on or is in use since.
    in_session: bool
    launched: bool


def contents(repo: Repo) -> list[Item]:
    with editing(repo):
        found = trash.listed(repo)
        for files in trash.unreadable(repo):
            log.warning("a damaged entry cannot be restored, but its files are in %s", files)
    return [
        Item(
            entry.id,
            entry.agent.branch,
            str(trash.files_of(repo, entry)),
            entry.kept,
            sum(stat.st_size for _, stat in files_below(trash.files_of(repo, entry))),
            entry.removed_at,
            entry.expires_at,
        )
        for entry in found
    ]


def empty(repo: Repo) -> int:
    with editing(repo):
        found = trash.listed(repo)
        for entry in found:
            trash.destroy(repo, entry)
        return len(found)


def restore(repo: Repo, config: Config, name: str) -> Restored:
    """`name` is a branch, an agent id or an entry's id. Of several, the newest comes back."""
    # An entry that is overdue but still there must not be deleted by the plea for it.
    with editing(repo, expire=False) as opened:
        entry = _find(repo, name)
        origin = trash.origin_of(repo, entry)
        if os.path.lexists(origin) or any(r.path == origin for r in worktrees.registrations(repo)):
            raise PawError(
                f"{origin} is in use, and restore never overwrites",
                "Remove that agent or move the folder, then try again. Or copy what you need\n"
                f"from {trash.files_of(repo, entry)}",
            )
        if origin.parent == (repo.paw_dir / "worktrees").resolve():
            views.ignored_dir(repo, "worktrees")
        trash.take_out(repo, entry)
        found = worktrees.find(repo, entry.agent.key)
        detached = found is not None and (
            worktrees.head(found.admin)[1] != entry.on_branch
            or parking.claims(repo, found.admin) != entry.claims
        )
        joined, launched = _rejoin(repo, config, opened, entry) if opened else (False, False)
        return Restored(entry.agent.branch, str(origin), detached, joined, launched)


def _find(repo: Repo, name: str) -> trash.Entry:
    found = trash.listed(repo)
    matches = [entry for entry in found if entry.agent.branch == name]
    matches += [entry for entry in found if name in (entry.id, entry.agent.id)]
    if not matches:
        raise PawError(f"the trash holds nothing of {name!r}", "`git paw restore` lists it.")
    return matches[0]


def _rejoin(repo: Repo, config: Config, opened: Opened, entry: trash.Entry) -> tuple[bool, bool]:
    session, live = opened
    if len(session.agents) >= MAX_AGENTS or entry.agent.branch in (
        a.branch for a in session.agents
    ):
        return False, False
    ids = {SUPERVISOR, *(agent.id for agent in session.agents)}
    agent = structs.replace(
        entry.agent,
        id=names.agent_id(entry.agent.id, ids.__contains__),
        path=str(trash.origin_of(repo, entry)),
        port=free_port({agent.port for agent in session.agents}),
        phase="ready",
        pane_id=None,
        pane_index=None,
    )
    session.agents.append(agent)
    views.save(repo, session)
    if not live.running:
        return True, False
    try:
        cli = profiles.require(agent.cli, config)
        gate.require(config, session, live)
    except PawError as error:
        log.warning("%s is not launched: %s", agent.branch, error.cause)
        return True, False
    launch(repo, config, opened, [agent], {agent.id: cli})
    return True, True
