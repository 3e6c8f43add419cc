"""Saving a session: the record, then the files that others read, all written from it."""

import contextlib
import json
import logging
import os
import shutil
import zlib
from pathlib import Path
from typing import Any

import msgspec

from git_paw.config import user_folder
from git_paw.files import (
    entries,
    exists,
    private_dir,
    read_optional,
    remove_if_empty,
    write_atomic,
    write_json,
)
from git_paw.git import worktrees
from git_paw.git.repo import Repo
from git_paw.session.state import record
from git_paw.session.state.record import Session
lazy from git_paw.broker import database

log = logging.getLogger(__name__)

_IGNORE = b"# Written by git-paw.\n/.gitignore\n/sessions/\n/tmp/\n/worktrees/\n"


def save(repo: Repo, session: Session) -> None:
    record.store(repo, session)
    publish(repo, session)


def publish(repo: Repo, session: Session) -> None:
    """A view that cannot be written costs a warning: the record has all that it would hold."""
    try:
        _update_notes(repo, session)
        # For shell completion, which starts no Python.
        roster = "".join(f"{agent.id} {agent.branch}\n" for agent in session.roster)
        _update(repo.state_dir / "roster", roster.encode())
        _update(repo.state_dir / "root", os.fsencode(repo.root))
        discovery = discovery_path(repo, session)
        ignored_dir(repo, "sessions")
        _update_json(discovery, _discovery(session))
        for outdated in set(discovery.parent.glob("paw-*.json")) - {discovery}:
            outdated.unlink()
        private_dir(receipts_dir())
        receipt = {"session_name": session.name, "status": session.status, "uid": session.uid}
        _update_json(_receipt_path(repo), receipt | {"repo_path": session.root})
    except OSError as error:
        log.warning("cannot write %s: %s", error.filename or "a session file", error.strerror)


def erase(repo: Repo, session: Session) -> None:
    """Delete a session's files. The trash stays."""
    database.erase(repo.state_dir)
    for path in (discovery_path(repo, session), _receipt_path(repo), repo.state_dir / "roster"):
        path.unlink(missing_ok=True)
    for folder in (repo.state_dir / "agents", logs_dir(repo)):
        shutil.rmtree(folder, ignore_errors=True)
    record.erase(repo)
    remove_if_empty(repo.paw_dir / "sessions", repo.paw_dir / "worktrees")
    ignore = repo.paw_dir / ".gitignore"
    if entries(repo.paw_dir) == [ignore] and read_optional(ignore) == _IGNORE:
        ignore.unlink()
        remove_if_empty(repo.paw_dir)


def summary_path(repo: Repo) -> Path:
    """`AGENTS WAITING DAEMON_PID`, for the shell's prompt."""
    return repo.state_dir / "summary"


def logs_dir(repo: Repo) -> Path:
    return repo.state_dir / "logs"


def discovery_path(repo: Repo, session: Session) -> Path:
    return repo.paw_dir / "sessions" / f"{session.name}.json"


def ignored_dir(repo: Repo, name: str) -> Path:
    """The folder `.git-paw/NAME`, which `git status` does not show."""
    folder, ignore = repo.paw_dir / name, repo.paw_dir / ".gitignore"
    folder.mkdir(parents=True, exist_ok=True)
    found = read_optional(ignore)
    if not found:
        ignore.write_bytes(_IGNORE)  # A draft, left by a kill, would show in `git status`.
    elif found != _IGNORE:  # The user's own, and perhaps tracked.
        _update(folder / ".gitignore", b"*\n")
    return folder


def receipts_dir() -> Path:
    return user_folder("data") / "sessions"


def lost_receipts() -> dict[Path, Path]:
    """Those whose repositories are gone, and not just out of reach."""
    lost = {}
    for receipt, root in receipts().items():
        with contextlib.suppress(OSError):
            if not exists(root):
                lost[receipt] = root
    return lost


def receipts() -> dict[Path, Path]:
    """Each receipt, and the repository that it names."""
    found = {}
    for path in sorted(receipts_dir().glob("*.json")):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            found[path] = Path(json.loads(path.read_bytes())["repo_path"])
    return found


def forget_receipt(repo: Repo) -> None:
    _receipt_path(repo).unlink(missing_ok=True)


def _update_notes(repo: Repo, session: Session) -> None:
    """From these the record is made again, should it be lost together with its copy."""
    header = msgspec.structs.replace(session, agents=[])
    notes = {
        agent.key: record.Note(
            session=header,
            agent=msgspec.structs.replace(agent, pane_id=None, pane_index=None),
            position=position,
        )
        for position, agent in enumerate(session.roster)
    }
    for found in worktrees.registrations(repo):
        if found.key in notes:
            _update_json(found.admin / record.NOTE, msgspec.to_builtins(notes[found.key]))
        elif found.key:
            (found.admin / record.NOTE).unlink(missing_ok=True)


def _receipt_path(repo: Repo) -> Path:
    identity = zlib.crc32(os.fsencode(repo.common_dir))
    return receipts_dir() / f"{repo.name[:40]}-{identity:08x}.json"


def _discovery(session: Session) -> dict[str, Any]:
    agents = [
        {
            "branch_id": agent.id,
            "branch": agent.branch,
            "worktree_path": agent.path,
            "cli": agent.cli,
            "pane_id": agent.pane_id,
            "pane_index": agent.pane_index,
        }
        for agent in session.roster
    ]
    return {"session_name": session.name, "agents": agents}


def _update_json(path: Path, document: dict[str, Any]) -> None:
    with contextlib.suppress(ValueError):
        if json.loads(read_optional(path) or b"") == document:
            return
    write_json(path, document)


def _update(path: Path, data: bytes) -> None:
    if read_optional(path) != data:
        write_atomic(path, data)
