"""Warning agents of conflicts and overlapping intents, as soon as they arise."""

import contextlib
import shutil
import time

from git_paw.daemon.context import Context
from git_paw.daemon.edits import Edits
from git_paw.git.sandbox import Sandbox
from git_paw.landing import findings
from git_paw.landing.conflicts import Predictor
from git_paw.landing.intents import overlaps
from git_paw.landing.warnings import Warnings
from git_paw.session.state import mail, record
from git_paw.session.state.keeper import DAEMON

# For commits and intents. An edit wakes us at once.
TICK_SECONDS = 0.5
_REST_SECONDS = 0.25
# After this much work the predictor's snapshots are thrown away, which bounds their size.
_RENEW_SECONDS = 10.0


def run(context: Context) -> None:
    repo = context.repo
    folder = record.agent_dir(repo, DAEMON)
    warnings = Warnings(repo, folder / "warned.json")
    predictor, worked, last_seq = None, 0.0, 0
    stale: set[str] | None = None
    with contextlib.closing(Edits(repo)) as edits, mail.opened(repo) as store:
        while session := context.session():
            agents = session.roster
            if (seq := store.head()) != last_seq:
                last_seq = seq
                warnings.of_intents(agents, overlaps(mail.intents(repo, session)))
            if stale is None:
                stale = edits.wait(agents, TICK_SECONDS)
            # Starting afresh takes a while, so it waits for a pause unless none comes.
            if predictor is None or worked > _RENEW_SECONDS * (1 if stale is None else 3):
                shutil.rmtree(folder / "sandbox", ignore_errors=True)
                predictor = Predictor(repo, Sandbox(repo, folder / "sandbox"))
                worked, stale = 0, set()
            if stale is None:
                continue
            began, midway = time.monotonic(), edits.midway()
            found = predictor.predict(agents, {agent.key for agent in agents} - stale)
            took = time.monotonic() - began
            # However slow the repository, a renewal must not cause the next.
            worked += min(took, 1)
            findings.note(repo, agents, found, stale)
            stale = edits.wait(agents, 0)
            warnings.of_conflicts(agents, found, stale or set(), midway | edits.midway())
            if stale:  # Under constant edits, half of the time is left to the agents.
                time.sleep(min(took, _REST_SECONDS))
