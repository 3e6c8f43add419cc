"""The config that applies to a repository. No value that lacks approval gets past here."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from git_paw import config
from git_paw.config import Config, Layer
from git_paw.errors import PawError
from git_paw.git.ignoring import comes_with_repo
from git_paw.git.repo import Repo
lazy from git_paw.configuring import trust
lazy from git_paw.configuring.trust import Value

log = logging.getLogger(__name__)


class Review(NamedTuple):
    """The values of a tracked config that need approval, beside those last approved."""

    path: Path
    values: list[Value]
    approved: set[str]

    @property
    def pending(self) -> bool:
        return bool(self.values) and {value.text for value in self.values} != self.approved


class Untrusted(PawError):
    def __init__(self, review: Review) -> None:
        how = "has changed since you approved it" if review.approved else "is not approved"
        super().__init__(
            f"the repository's {config.repo_path(Path())} {how}",
            "It can run commands as you. To see and approve its values: git paw trust",
        )


def review(repo: Repo) -> Review:
    return _review(repo, _read(repo))


def layers(repo: Repo | None) -> list[Layer]:
    """The user's file, then the repository's, less the values that await approval."""
    found = _read(repo)
    if repo and (seen := _review(repo, found)).pending:
        found[-1].table = trust.without(found[-1].table, seen.values)
    return found


def load(repo: Repo | None, ask: Callable[[Review], None] | None = None) -> Config:
    """Raises `Untrusted` while approval is pending, unless `ask` gets it. `ask` raises on a no."""
    found = _read(repo)
    for layer in found:
        for warning in layer.warnings:
            log.warning("%s", warning)
    if repo and (seen := _review(repo, found)).pending:
        if ask is None:
            raise Untrusted(seen)
        ask(seen)
        trust.approve(repo, seen.values)
    return config.combine(*(layer.table for layer in found))


def _read(repo: Repo | None) -> list[Layer]:
    bases = {config.user_path(): config.user_path().parent}
    if repo:
        bases[config.repo_path(repo.root)] = repo.root
    found = [config.read_layer(path) for path in bases]
    for layer in found:
        # Settled here, so that a name in the user's own file never finds a clone's file.
        if gate := layer.table.get("inference", {}).get("config"):
            layer.table["inference"]["config"] = str(bases[layer.path] / os.path.expanduser(gate))
    return found


def _review(repo: Repo, found: list[Layer]) -> Review:
    own, theirs = found
    if theirs.table:
        values = trust.guarded(theirs.table, config.combine(own.table))
        if values and comes_with_repo(repo.root, theirs.path):
            return Review(theirs.path, values, trust.approved(repo))
    return Review(theirs.path, [], set())
