"""Telling agents of a conflict or an overlap: once, and again only if it grows or comes back."""

import contextlib
import json
import shlex
from collections.abc import Collection
from pathlib import Path

from git_paw.broker.messages import Feedback, FeedbackMessage
from git_paw.files import private_dir, read_optional, write_json
from git_paw.git.repo import Repo
from git_paw.landing.conflicts import Prediction
from git_paw.session.state import mail
from git_paw.session.state.record import Agent
from git_paw.text import listing

_CONFLICT, _INTENT = "conflict", "intent"
_AGREE = "Agree on who changes what: git paw tell {} TEXT"


class Warnings:
    """What has been told is kept in `path`, so that a restart repeats nothing.

    A topic is a kind and the keys of one or two agents, between spaces.
    """

    def __init__(self, repo: Repo, path: Path) -> None:
        self._repo, self._path = repo, path
        self._told: dict[str, list[str]] = {}
        self._last_seen: dict[str, list[str]] = {}
        with contextlib.suppress(ValueError):
            self._told = json.loads(read_optional(path) or b"{}")

    def of_conflicts(
        self, agents: list[Agent], found: Prediction, changing: Collection[str], midway: set[str]
    ) -> None:
        """`changing` has the keys of agents who were editing while git looked.

        What git saw of them may be half a save, so it counts only when it is seen twice. What it
        saw of those `midway` through a rebase or a bisect does not count.
        """
        by_branch = {agent.branch: agent for agent in agents}
        unknown = midway | {by_branch[each.branch].key for each in found.unchecked}
        involved = [[by_branch[b] for b in c.branches if b in by_branch] for c in found.conflicts]
        topics = [_topic(_CONFLICT, each) for each in involved]
        seen = {topic: c.files for topic, c in zip(topics, found.conflicts, strict=True)}
        before, self._last_seen = self._last_seen, seen

        def is_sure(topic: str) -> bool:
            keys = set(topic.split())
            twice = before.get(topic) == seen.get(topic)
            return keys.isdisjoint(unknown) and (twice or keys.isdisjoint(changing))

        for topic, conflict, pair in zip(topics, found.conflicts, involved, strict=True):
            if not is_sure(topic) or not self._is_news(topic, conflict.files):
                continue
            if len(pair) == 2:
                self._tell_both(pair, "Your work conflicts with that of {} in:", conflict.files)
            else:
                base = conflict.branches[1]
                advice = f"Commit, run `git merge {shlex.quote(base)}`, and resolve it."
                self._tell(pair[0], f"Your work conflicts with {base} in:", conflict.files, advice)
        known = [topic for topic in (*self._told, *seen) if topic.startswith(_CONFLICT)]
        self._remember({topic: seen.get(topic) for topic in known if is_sure(topic)})

    def of_intents(self, agents: list[Agent], overlaps: dict[tuple[str, str], list[str]]) -> None:
        by_id = {agent.id: agent for agent in agents}
        now: dict[str, list[str] | None] = {t: None for t in self._told if t.startswith(_INTENT)}
        for names, paths in overlaps.items():
            pair = [by_id[name] for name in names]
            now[topic := _topic(_INTENT, pair)] = paths
            if self._is_news(topic, paths):
                self._tell_both(pair, "Your intent overlaps that of {} in:", paths)
        self._remember(now)

    def _is_news(self, topic: str, files: list[str]) -> bool:
        return not set(files) <= set(self._told.get(topic, ()))

    def _tell_both(self, pair: list[Agent], title: str, files: list[str]) -> None:
        for agent, other in (pair, pair[::-1]):
            self._tell(agent, title.format(other.branch), files, _AGREE.format(other.id))

    def _tell(self, agent: Agent, title: str, files: list[str], advice: str) -> None:
        words = Feedback(mail.WATCHER, [title, listing(files, 20), advice])
        mail.publish(self._repo, FeedbackMessage(agent.id, words))

    def _remember(self, now: dict[str, list[str] | None]) -> None:
        told = {topic: files for topic, files in (self._told | now).items() if files}
        if told != self._told:
            self._told = told
            private_dir(self._path.parent)
            write_json(self._path, told)


def _topic(kind: str, agents: list[Agent]) -> str:
    return " ".join([kind, *sorted(agent.key for agent in agents)])
