"""Seeing on its screen that a CLI is up, and pasting a first prompt that was no argument."""

import functools
import logging
import os
import re
import time

from git_paw import process
from git_paw.agents import launch, signals
from git_paw.agents.activity import TO_PASTE, signalled
from git_paw.daemon.context import Context
from git_paw.errors import PawError
from git_paw.session.state import record
from git_paw.session.state.live import Live, look
from git_paw.session.state.record import SUPERVISOR, Session
from git_paw.session.talking import steering
from git_paw.tmux import screen

log = logging.getLogger(__name__)

STEP_SECONDS = 0.5
# A CLI with no signal is up once its screen has been still for a while. One that has drawn
# nothing, or reads whole lines, may be `cat`, or may be loading and about to discard its input.
STILL_SECONDS = 1.0
UNSURE_SECONDS = 3.0
# One that is ready early draws an input box, and only then loads the conversation.
LOADING_SECONDS = 2.0
# A clock or a spinner never stands still.
RESTLESS_SECONDS = 15.0

_TRUST = re.compile(
    r"\bdo you trust\b|\btrust (this|the) (folder|directory|workspace|repository|project)", re.I
)
_YES_OR_NO = re.compile(r"\by(es)?/n(o)?\b|\(y\)es|press enter", re.I)


def run(context: Context) -> None:
    screens: dict[str, tuple[object, float]] = {}  # What each last showed, and since when.
    # Making the paths anew would be most of what an idle round costs.
    marker = functools.cache(lambda name: str(record.agent_dir(context.repo, name) / TO_PASTE))
    while True:
        session = context.session()
        names = [SUPERVISOR, *(agent.id for agent in session.roster)] if session else []
        owed = [n for n in names if os.access(marker(n), os.F_OK)]
        owed = [name for name in owed if launch.up_since(record.agent_dir(context.repo, name))]
        if session and owed:
            _serve(context, session, owed, screens)
        time.sleep(STEP_SECONDS if owed else 2 * STEP_SECONDS)


def _serve(
    context: Context, session: Session, owed: list[str], screens: dict[str, tuple[object, float]]
) -> None:
    live = look(session)

    def attempt(name: str) -> None:
        try:
            if _is_up(context, live, name, screens):
                steering.paste_first_prompt(context.repo, session, name)
        except (PawError, OSError) as error:
            log.warning("the first prompt of %s: %s", name, error)

    process.parallel(attempt, [name for name in owed if live.is_alive(name)])


def _is_up(
    context: Context, live: Live, name: str, screens: dict[str, tuple[object, float]]
) -> bool:
    folder, pane = record.agent_dir(context.repo, name), live.panes[name]
    state, about = signalled(folder, pane), signals.launched(folder)
    if state != "running" and not about.ready_early:
        return state == "idle"
    shown, by_line = screen.capture(live.server, pane.id), screen.reads_lines(pane)
    now, look_now = time.time(), (pane.pid, shown, by_line)
    if name not in screens or screens[name][0] != look_now:
        screens[name] = look_now, now
    if _TRUST.search(shown) or _YES_OR_NO.search(shown.rpartition("\n")[2]):
        return False  # Our Enter would answer it.
    if about.ready_early:
        worked = "working" in signals.history(folder, about)
        # A blank screen may be about to ask for trust.
        return bool(shown) and (worked or now - screens[name][1] >= LOADING_SECONDS)
    still = now - screens[name][1] >= (STILL_SECONDS if shown and not by_line else UNSURE_SECONDS)
    return still or (not by_line and now - (launch.up_since(folder) or now) > RESTLESS_SECONDS)
