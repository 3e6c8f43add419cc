"""Predicting conflicts: git merges the agents' work in memory, uncommitted files included."""

import contextlib
import itertools
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import Struct

from git_paw import process
from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git import merging
from git_paw.git.branches import Base, short
from git_paw.git.landed import was_copied
from git_paw.git.repo import Repo
from git_paw.git.sandbox import Sandbox, sandbox
from git_paw.git.snapshot import Survey, snapshot, survey, unfiltered
from git_paw.landing.bases import bases_of
from git_paw.landing.overlap import Reach, reach
from git_paw.session.reconcile import reading, required
from git_paw.session.state.record import Agent


class Conflict(Struct):
    branches: tuple[str, str]  # Two agents' branches, or an agent's and then its base.
    files: list[str]
    with_base: bool


class Unchecked(Struct):
    branch: str
    reason: str


class Prediction(Struct):
    conflicts: list[Conflict]
    unchecked: list[Unchecked]  # Agents of which git could not tell.


class _Work(NamedTuple):
    agent: Agent
    base: Base
    survey: Survey
    fork: str  # Where it left the base.
    own: Reach
    missed: Reach  # What the base has changed since the agent left it.


def conflicts(repo: Repo) -> Prediction:
    """It writes nothing into the repository."""
    agents = required(reading(repo)).session.roster
    with sandbox(repo) as box:
        return Predictor(repo, box).predict(agents)


class Predictor:
    """For asking again and again: it remembers, and so grows, until it is dropped with its box."""

    def __init__(self, repo: Repo, box: Sandbox) -> None:
        self._repo, self._box = repo, box
        self._work: dict[str, _Work] = {}  # By agent key, like the snapshots.
        self._snapshots: dict[str, str] = {}
        self._merges: dict[tuple[str, str], merging.Merged] = {}
        self._changed: dict[tuple[str, str], dict[str, str]] = {}  # From one commit to another.

    def predict(self, agents: list[Agent], unchanged: Collection[str] = ()) -> Prediction:
        """`unchanged` has the keys of agents whose worktrees are as they were the last time."""
        bases = bases_of(self._repo, agents)
        failures: dict[str, str] = {}
        surveys: dict[str, Survey] = {}  # Of those whose work or base has changed.
        forks: dict[str, str] = {}

        @contextlib.contextmanager
        def on_behalf_of(*some: Agent) -> Iterator[None]:
            try:
                yield
            except (PawError, OSError) as error:
                for agent in some:
                    failures[agent.branch] = str(error).splitlines()[-1]
                    self._work.pop(agent.key, None)

        def look(agent: Agent) -> None:
            known = self._work.get(agent.key)
            if not known or agent.key not in unchanged:
                self._snapshots.pop(agent.key, None)
                with on_behalf_of(agent):
                    surveys[agent.key] = survey(self._box, agent.worktree)
            elif known.base != bases[agent.id]:
                surveys[agent.key] = known.survey

        def trace(base: str) -> None:
            """Two processes for all who share a base."""
            some = [a for a in agents if a.key in surveys and bases[a.id].commit == base]
            with on_behalf_of(*some):
                found = self._forks(base, {surveys[agent.key].head for agent in some})
                forks.update({a.key: found.get(surveys[a.key].head, "") for a in some})

        def weigh(agent: Agent) -> None:
            with on_behalf_of(agent):
                self._weigh(agent, bases[agent.id], surveys[agent.key], forks[agent.key])

        def freeze(work: _Work) -> None:
            others = work.missed.paths.union(*(w.own.paths for w in works if w is not work))
            with on_behalf_of(work.agent):
                commit = snapshot(self._box, work.agent.worktree, work.survey, others, config)
                self._snapshots[work.agent.key] = commit

        def try_out(pair: tuple[_Work, _Work | None]) -> Conflict | None:
            try:
                return self._conflict(*pair)
            except PawError as error:
                failures[pair[0].agent.branch] = error.cause.splitlines()[-1]
                return None

        process.parallel(look, agents)
        process.parallel(trace, {base.commit for base in bases.values()})
        process.parallel(weigh, [agent for agent in agents if agent.key in forks])
        works = [self._work[agent.key] for agent in agents if agent.key in self._work]
        pairs = _pairs(works)
        needed = {work.agent.key: work for pair in pairs for work in pair if work}
        due = [work for key, work in needed.items() if key not in self._snapshots]
        config = unfiltered(self._box) if due else {}
        process.parallel(freeze, due)
        ready = [p for p in pairs if all(w.agent.key in self._snapshots for w in p if w)]
        # Where one agent's base is another's branch, the same two can meet twice.
        found = {frozenset(c.branches): c for c in process.parallel(try_out, ready) if c}
        return Prediction(
            list(found.values()),
            [Unchecked(branch, reason) for branch, reason in sorted(failures.items())],
        )

    def _forks(self, base: str, heads: set[str]) -> dict[str, str]:
        """Where each head left the base. It notes what both sides have changed since."""
        forks = merging.merge_bases(self._repo, base, heads)
        spans = {(fork, end) for head, fork in forks.items() for end in (head, base)}
        self._changed |= merging.changed_between(self._repo, spans - self._changed.keys())
        return forks

    def _weigh(self, agent: Agent, base: Base, found: Survey, fork: str) -> None:
        if not fork:
            raise PawError(f"it has no history in common with {base.label}")
        committed, missed = self._changed[fork, found.head], self._changed[fork, base.commit]
        # A file that the base has renamed is met by the others under its new name.
        renamed = any(missed.get(path) == "D" for path in (*committed, *found.changed))
        new_names = {path: "M" for path in missed if missed[path] == "A"} if renamed else {}
        own = reach(committed, found.changed, new_names)
        squashed = committed and not found.changed and committed.keys() <= missed.keys()
        if squashed and was_copied(self._repo, found.head, base.commit):
            own = reach()
        self._work[agent.key] = _Work(agent, base, found, fork, own, reach(missed))

    def _conflict(self, one: _Work, other: _Work | None) -> Conflict | None:
        """Of two agents, or of one with its base."""
        theirs = self._snapshots[other.agent.key] if other else one.base.commit
        files = self._merge(one, theirs, self._snapshots[one.agent.key]).conflicts
        if other:
            # An agent's quarrel with the base is no quarrel with all who have caught up with it.
            shared = one.own.paths & other.own.paths
            inherited = (one.missed.paths ^ other.missed.paths) - shared
            files = [file for file in files if file not in inherited]
            if files and one.fork != other.fork:
                level = self._caught_up(other, one.fork), self._caught_up(one, other.fork)
                files = sorted(set(files).intersection(self._merge(one, *level).conflicts))
        name = other.agent.branch if other else short(one.base.ref or one.base.commit)
        return Conflict((one.agent.branch, name), files, other is None) if files else None

    def _caught_up(self, work: _Work, fork: str) -> str:
        """Its snapshot merged with `fork`, conflict markers and all."""
        own = self._snapshots[work.agent.key]
        return self._box.commit(self._merge(work, own, fork).tree, own, fork)

    def _merge(self, work: _Work, ours: str, theirs: str) -> merging.Merged:
        if (ours, theirs) not in self._merges:
            # Attributes such as merge=union are read from a checkout. A bare repository has none.
            bare = not exists(self._repo.common_dir / "index")
            checkout = work.agent.worktree if bare else self._repo.root
            self._merges[ours, theirs] = merging.merge(checkout, ours, theirs, self._box)
        return self._merges[ours, theirs]


def _pairs(works: list[_Work]) -> list[tuple[_Work, _Work | None]]:
    """The merges that are worth trying. None stands for the base."""
    return [
        *((work, None) for work in works if work.own.meets(work.missed)),
        *((a, b) for a, b in itertools.combinations(works, 2) if a.own.meets(b.own)),
    ]
