"""The names of sessions, agents and worktrees."""

import itertools
import os
import re
from collections.abc import Callable
from pathlib import Path

from git_paw.config import Config
from git_paw.git.repo import Repo

MAX_ID = 100  # With the repository's name, it must fit a file name.


def session_name(repo: Repo, taken: Callable[[str], bool]) -> str:
    return _unique("paw-" + re.sub(r"[^A-Za-z0-9_-]+", "-", repo.name)[:MAX_ID], taken)


def agent_id(branch: str, taken: Callable[[str], bool]) -> str:
    stem = re.sub(r"[^a-z0-9_]+", "-", branch.lower())[:MAX_ID].strip("-")
    return _unique(stem or "agent", taken)


def worktree_path(repo: Repo, config: Config, agent_id: str) -> Path:
    if config.worktree_placement == "child":
        return (repo.paw_dir / "worktrees").resolve() / agent_id
    return repo.root.parent / f"{repo.name}-{agent_id}"


def random_key() -> str:
    return os.urandom(6).hex()


def _unique(stem: str, taken: Callable[[str], bool]) -> str:
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not taken(name))
