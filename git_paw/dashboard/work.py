"""The size of each agent's work, and its conflicts. git is asked only about what has changed."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.landing import findings
from git_paw.landing.conflicts import Conflict, Prediction, conflicts
from git_paw.session import diffs
from git_paw.session.state.record import Agent

# All is measured again this often, since a stopped session has nobody to watch its worktrees.
SWEEP_SECONDS = 60.0


class Work(NamedTuple):
    sizes: dict[str, diffs.Stat]  # By branch, like `problems`.
    conflicts: list[Conflict]
    problems: dict[str, str]

    def against(self, branch: str) -> dict[str, list[str]]:
        """The files in which it conflicts, by the other branch."""
        return {
            other: conflict.files
            for conflict in self.conflicts
            for own, other in (conflict.branches, conflict.branches[::-1])
            if own == branch
        }


class Surveyor(threading.Thread):
    def __init__(self, repo: Repo, found: Callable[[Work], None]) -> None:
        super().__init__()
        self._repo, self._found = repo, found
        self._agents: list[Agent] = []
        self._due, self._ending = threading.Event(), threading.Event()
        self._sizes: dict[str, diffs.Stat] = {}
        self._measured: dict[str, tuple[object, float]] = {}  # Which edit, and when.
        self._own = Prediction([], []), -math.inf

    def follow(self, agents: list[Agent], seen: bool) -> None:
        """While nobody sees the dashboard, only a change of the roster is worth git's time."""
        if seen or agents != self._agents:
            self._agents = agents
            self._due.set()

    def version(self, branch: str) -> object:
        """Changes whenever the branch's diff may have."""
        return self._measured.get(branch)

    def stop(self) -> None:
        self._ending.set()
        self._due.set()
        if self.is_alive():
            self.join()

    def run(self) -> None:
        shown = None
        while self._due.wait() and not self._ending.is_set():
            self._due.clear()
            began, agents = time.monotonic(), self._agents
            with contextlib.suppress(PawError, OSError):  # The session is gone, or changing.
                latest = findings.latest(self._repo)
                for agent in agents:
                    self._measure(agent, latest.edited.get(agent.key) if latest else None)
                found = latest.prediction if latest else self._predict(agents)
                problems = {each.branch: each.reason for each in found.unchecked}
                work = Work(dict(self._sizes), found.conflicts, problems)
                if work != shown:
                    self._found(shown := work)
            # Under constant edits, most of the time is left to the agents.
            self._ending.wait(min(3 * (time.monotonic() - began), 5))

    def _measure(self, agent: Agent, edited: float | None) -> None:
        edit, when = self._measured.get(agent.branch, (None, 0))
        fresh = edit == (agent.key, edited) and time.monotonic() < when + SWEEP_SECONDS
        if not fresh and not self._ending.is_set():
            self._measured[agent.branch] = (agent.key, edited), time.monotonic()
            try:
                self._sizes[agent.branch] = diffs.stat(self._repo, agent)
            except PawError, OSError:
                self._sizes.pop(agent.branch, None)

    def _predict(self, agents: list[Agent]) -> Prediction:
        if agents and time.monotonic() > self._own[1] + SWEEP_SECONDS:
            self._own = conflicts(self._repo), time.monotonic()
        return self._own[0]
