"""Which agents' worktrees have changed, in ways that git cares about."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from git_paw.daemon.notify import notifier
from git_paw.errors import PawError
from git_paw.files import Stamp, private_dir, stamp, write_atomic
from git_paw.git import ignoring
from git_paw.git.branches import HEADS
from git_paw.git.repo import Repo, git_dir_of
from git_paw.landing.bases import candidates
from git_paw.session.state import record
from git_paw.session.state.keeper import DAEMON
from git_paw.session.state.record import Agent

POLL_SECONDS = 5.0
_GATHER_SECONDS = 0.05  # One save is several events.
# What git does without touching a file, such as a commit, can wait: the edits are known.
_STILL_SECONDS = 2.0
_RETRY_SECONDS = 300.0
# While one of these is there, HEAD passes through commits that are not the agent's work.
_MIDWAY = ("rebase-merge", "rebase-apply", "BISECT_START")
_MOST_ASKED, _MOST_REMEMBERED = 200, 10_000


def polled_file(repo: Repo) -> Path:
    """Holds the branches, one a line, for whose worktrees the system had no watches left."""
    return record.agent_dir(repo, DAEMON) / "polled"


class _Tree:
    def __init__(self, repo: Repo, agent: Agent) -> None:
        self.agent = agent
        admin = git_dir_of(agent.worktree) or agent.worktree / ".git"
        own = (admin / name for name in (*_MIDWAY, "HEAD", "index"))
        shared = (repo.common_dir / name for name in (HEADS + agent.branch, "info/exclude"))
        self.git_files = [*map(str, own), *map(str, shared)]
        self.stamp: Stamp | None = None
        self.touched_at = self.stamped_at = time.monotonic()
        self.ignored: set[str] = set()
        self.refused_at: float | None = None  # When it was refused its watches.
        self.poll_at: float | None = None


class Edits:
    def __init__(self, repo: Repo) -> None:
        self._repo, self._notifier = repo, notifier()
        self._trees: dict[str, _Tree] = {}  # By path.
        self._agents: list[Agent] | None = None
        self._base_files: list[str] = []
        self._base_stamp: Stamp | None = None
        self._polled: list[str] | None = None

    def wait(self, agents: list[Agent], seconds: float) -> set[str] | None:
        """The keys of the agents to look at again, or None if nothing happened in `seconds`.

        It is empty if only a base or the roster has changed.
        """
        self._follow(agents)
        touched: dict[str, set[str]] = {}
        if events := self._notifier.wait(seconds):
            time.sleep(_GATHER_SECONDS)
            for root, path in events | self._notifier.wait(0):
                touched.setdefault(root, set()).add(path)
        stale = {
            tree.agent.key
            for root, tree in self._trees.items()
            if self._has_changed(tree, touched.get(root, set()))
        }
        self._note_polled()
        before, self._base_stamp = self._base_stamp, stamp(self._base_files)
        return stale if stale or before != self._base_stamp else None

    def midway(self) -> set[str]:
        """The keys of the agents who were in a rebase or a bisect at the last look."""
        trees = self._trees.values()
        return {tree.agent.key for tree in trees if any((tree.stamp or ())[: len(_MIDWAY)])}

    def close(self) -> None:
        self._notifier.close()

    def _follow(self, agents: list[Agent]) -> None:
        if agents == self._agents:
            return
        self._agents, self._base_stamp = agents, None
        wanted = {agent.path: agent for agent in agents}
        for root, tree in list(self._trees.items()):
            if root not in wanted or wanted[root].key != tree.agent.key:
                self._notifier.watch(root, ())
                del self._trees[root]
        self._trees |= {p: _Tree(self._repo, a) for p, a in wanted.items() if p not in self._trees}
        refs = {*candidates(agent) for agent in agents}
        names = (*refs, "packed-refs", "reftable/tables.list")
        self._base_files = [str(self._repo.common_dir / name) for name in names]

    def _has_changed(self, tree: _Tree, paths: set[str]) -> bool:
        before, now = tree.stamp, time.monotonic()
        if paths:
            tree.touched_at = now
        # A checkout writes git's own files after the others, so they are followed for a while.
        busy = before is None or now < tree.touched_at + _STILL_SECONDS
        if busy or now >= tree.stamped_at + _STILL_SECONDS:
            # git replaces these files by renaming, which a `stat` shows more simply than a watch.
            tree.stamp, tree.stamped_at = stamp(tree.git_files), now
        due = tree.poll_at is not None and now >= tree.poll_at
        rescan = due or before != tree.stamp or tree.agent.path in paths
        # Even a .gitignore that ignores itself counts.
        rescan = rescan or any(path.endswith("/.gitignore") for path in paths)
        paths = paths - tree.ignored
        rescan = rescan or len(paths) > _MOST_ASKED
        if paths and not rescan:
            paths -= _learn_ignored(tree, paths)
        if rescan or any(map(os.path.isdir, paths)):
            self._scan(tree)
        return rescan or bool(paths)

    def _scan(self, tree: _Tree) -> None:
        root, now = tree.agent.path, time.monotonic()
        tree.poll_at = now + POLL_SECONDS  # Unless what follows succeeds.
        if tree.refused_at is not None and now < tree.refused_at + _RETRY_SECONDS:
            return
        try:
            ignored = ignoring.ignored_items(tree.agent.worktree)
            tree.ignored = {f"{root}/{name.rstrip('/')}" for name in ignored}
            self._notifier.watch(root, _folders(root, tree.ignored))
            tree.refused_at = tree.poll_at = None
        except PawError:
            pass  # Its folder is missing or broken, and may come back.
        except OSError:
            tree.refused_at = now

    def _note_polled(self) -> None:
        polled = [t.agent.branch for t in self._trees.values() if t.refused_at is not None]
        if polled != self._polled:
            self._polled, path = polled, polled_file(self._repo)
            private_dir(path.parent)
            write_atomic(path, "".join(f"{branch}\n" for branch in polled).encode())


def _learn_ignored(tree: _Tree, paths: set[str]) -> set[str]:
    """Those of `paths` that git ignores. Remembered, so that a growing log costs no process."""
    root = tree.agent.path
    try:
        names = [path.removeprefix(f"{root}/") for path in paths]
        found = {f"{root}/{name}" for name in ignoring.ignored(Path(root), names, index=True)}
    except PawError:
        return set()
    tree.ignored = found | (tree.ignored if len(tree.ignored) < _MOST_REMEMBERED else set())
    return found


def _folders(root: str, ignored: set[str]) -> Iterator[str]:
    """Each is given before it is read, so that nothing new slips in unwatched and unlisted."""
    todo = [root]
    while todo:
        yield (folder := todo.pop())
        with contextlib.suppress(OSError), os.scandir(folder) as items:
            todo += [
                item.path
                for item in items
                if item.is_dir(follow_symlinks=False)
                and item.name != ".git"
                and item.path not in ignored
                and not os.path.lexists(f"{item.path}/.git")  # Another repository.
            ]
