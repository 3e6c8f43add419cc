"""Doctor's Hygiene group: what a crash, a kill or a tidy-minded user has left."""

import os
import shutil
from collections.abc import Iterator

from git_paw.broker import place
from git_paw.checks import sandbox
from git_paw.checks.findings import Finding, Scene, from_error, ok, warn
from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git.repo import Repo
from git_paw.session.removal import guard, rubbish, trash
from git_paw.session.state import lock, record, views
from git_paw.session.state.live import Live, look, status_of
from git_paw.session.state.record import Session
from git_paw.text import count

_ANY_COMMAND = "Any command mends it, such as `git paw status`."
_ANY_CHANGE = "`git paw restore`, or any command that changes something, mends it."
_LEAST_FREE = 1 << 20


def check(scene: Scene) -> Iterator[Finding]:
    found = list(_in_repo(scene.repo, scene.live)) if scene.repo else []
    if lost := [str(root) for root in views.lost_receipts().values()]:
        detail = f"sessions whose repositories are gone: {', '.join(lost)}"
        found.append(warn("receipts", detail, "`git paw purge --stale` forgets them."))
    yield from found or [ok("sessions", "nothing is left over")]


def _in_repo(repo: Repo, live: Live | None) -> Iterator[Finding]:
    try:
        session = record.load(repo)
    except PawError as error:
        yield from_error("record", error)
    else:
        if not lock.is_busy(repo):
            yield from _after_a_crash(repo, session)
        if session:
            yield from _session(repo, session, live or look(session))
    if place.is_too_deep(repo.state_dir):
        yield warn("messages", *place.TOO_DEEP)
    if dead := sum(1 for _ in sandbox.abandoned(repo.paw_dir / "tmp")):
        detail = f"{count(dead, 'killed selftest')} left files in .git-paw/tmp"
        yield warn("scratch", detail, "`git paw selftest` sweeps them.")
    if entries := trash.listed(repo):
        yield ok("trash", f"{count(len(entries), 'worktree')}; `git paw restore` lists them")


def _after_a_crash(repo: Repo, session: Session | None) -> Iterator[Finding]:
    if shutil.disk_usage(repo.common_dir).free < _LEAST_FREE:
        remedy = "Free some room; `git paw restore --empty` deletes the trash."
        yield warn("disk", f"the disk of {repo.common_dir} is full", remedy)
    if lock.was_killed(repo):
        remedy = _ANY_COMMAND if session else _ANY_CHANGE
        yield warn("lock", "the last command was killed at its work", remedy)
    if damaged := record.damaged(repo):
        names = " and ".join(path.name for path in damaged)
        yield warn("record", f"damaged: {names}", _ANY_COMMAND if session else _ANY_CHANGE)
    elif session and not exists(record.paths(repo)[0]):
        yield warn("record", "it is missing, and can be made again", _ANY_COMMAND)
    for entry in trash.listed(repo):
        if trash.is_moving(repo, entry):
            yield warn("trash", f"{entry.agent.branch} was left on its way in or out", _ANY_CHANGE)
    for files in trash.unreadable(repo):
        remedy = "Copy what you need, then drop it with `git worktree remove -f -f`."
        yield warn("trash", f"a damaged entry's files are in {files}", remedy)
    if stuck := rubbish.stuck(repo):
        detail = f"{count(len(stuck), 'removed folder')} could not be deleted, in {stuck[0].parent}"
        yield warn(
            "rubbish",
            detail,
            f"{_ANY_CHANGE}\nUnmount what is mounted there; other users' files need sudo.",
        )


def _session(repo: Repo, session: Session, live: Live) -> Iterator[Finding]:
    status = status_of(session, live)
    if lock.is_busy(repo):
        yield ok("session", f"another git-paw command is changing {session.name}")
        return
    if status == "stale":
        detail = f"{session.name} is stale: it was never stopped, and tmux does not have it"
        yield warn("session", detail, "`git paw start` brings it back with all its work.")
    else:
        yield ok(
            "session", f"{session.name} is {status}, with {count(len(session.agents), 'agent')}"
        )
    if session.common_dir != str(repo.common_dir):
        yield warn(
            "record", f"the repository was moved or copied from {session.root}", _ANY_COMMAND
        )
        return
    for agent in session.agents:
        if agent.phase != "ready":
            yield warn(agent.branch, f"a command was killed while {agent.phase} it", _ANY_COMMAND)
        elif not os.path.lexists(agent.path):
            remedy = (
                f"`git paw remove {agent.id}` drops it; after a stop, start checks it out again."
            )
            yield warn(agent.branch, f"its worktree {agent.path} is missing", remedy)
        else:
            try:
                guard.registration_of(repo, agent)
            except guard.NotOurs as error:
                yield from_error(agent.branch, error, "warn")
                continue
            if live.running and not live.is_alive(agent.id):
                yield warn(agent.branch, "its CLI is not running", "`git paw start` launches it.")
