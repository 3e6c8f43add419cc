"""After any sequence of commands, work and crashes, everything agrees and no work is lost.

For a longer run, give more seeds: PAW_TEST_SEEDS=50 pytest tests/session/test_sequences.py
"""

import contextlib
import os
import random
import signal

import psutil
import pytest

from tests.support.ledger import BRANCHES, KINDS, Ledger, check_answer, command
from tests.support.processes import marked, running, until
from tests.support.project import tmux

SEEDS = range(int(os.environ.get("PAW_TEST_SEEDS", "2")))
# About how often each calls git and tmux, which are the moments at which it is killed.
CALLS = {"start": 10, "add": 12, "remove": 10, "force": 20, "restore": 12, "stop": 3, "purge": 25}
MISHAPS = ("gc", "lost_panes", "killed_daemon", "truncated_record")


class Sequence:
    def __init__(self, ledger, seed, sabotaged):
        self.ledger, self.random, self.sabotaged = ledger, random.Random(seed), sabotaged
        self.kills = 0

    def play(self):
        """A shuffled deck, so that even a short run has every kind of step."""
        deck = [(self.give, verb) for verb in CALLS] + [(self.crash, verb) for verb in CALLS]
        deck += [(self.suffer, mishap) for mishap in MISHAPS]
        self.random.shuffle(deck)
        kinds = self.random.sample(KINDS, len(KINDS))
        for number, (step, what) in enumerate(deck):
            if not self.ledger.agents:
                self.ledger.start(*self.random.sample(BRANCHES, 2))
                self.ledger.check()
            agent, kind = self.random.choice(self.ledger.agents), kinds[number % len(kinds)]
            print(f"{kind} work on {agent['branch']}, then {step.__name__} {what}")
            self.ledger.work(agent["worktree_path"], kind)
            step(what)

    def give(self, verb, at=""):
        ledger, branch = self.ledger, self.random.choice(self.ledger.fitting(verb))
        expected = {agent["branch"] for agent in ledger.agents}
        arguments = command(verb, branch)
        done = self.sabotaged(ledger, arguments, signal.SIGKILL, AT=str(at))
        print(f"  {arguments}: exit {done.returncode}")
        ledger.check()
        if done.returncode == -signal.SIGKILL:
            self.kills += 1
            return
        check_answer(arguments, done.returncode, done.stderr)
        if done.returncode == 0:  # A refusal changes nothing.
            expected = {
                "start": expected | {branch, "spare"},
                "add": expected | {branch},
                "restore": expected | {branch},
                "remove": expected - {branch},
                "force": expected - {branch},
                "stop": expected,
                "purge": set(),
            }[verb]
            if verb in ("start", "stop"):
                assert {bool(agent["pane_id"]) for agent in ledger.agents} == {verb == "start"}
        assert {agent["branch"] for agent in ledger.agents} == expected

    def crash(self, verb):
        self.give(verb, at=self.random.randint(2, CALLS[verb]))

    def suffer(self, mishap):
        before = [agent["branch"] for agent in self.ledger.agents]
        getattr(self, mishap)()
        self.ledger.check()
        assert [agent["branch"] for agent in self.ledger.agents] == before

    def gc(self):
        self.ledger.collect_garbage()

    def lost_panes(self):
        for agent in self.ledger.agents:
            if agent["pane_id"]:
                tmux("kill-pane", "-t", agent["pane_id"])

    def killed_daemon(self):
        for each in running("git_paw.daemon"):
            with contextlib.suppress(psutil.NoSuchProcess):  # It ends with its last pane.
                each.kill()

    def truncated_record(self):
        for path in self.ledger.root.glob(".git/git-paw/session.*"):
            os.truncate(path, 10)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_sequence_keeps_everything(tmp_path, sabotaged, seed):
    ledger = Ledger.open(tmp_path / "work")
    sequence = Sequence(ledger, seed, sabotaged)
    sequence.play()
    assert sequence.kills and ledger.files and ledger.objects
    ledger.take_everything_back()
    tmux("kill-pane", "-t", ledger.bystander)
    until(lambda: not marked())
