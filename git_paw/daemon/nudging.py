"""Telling an idle agent, once, that mail is waiting."""

import logging
import time

from git_paw import process
from git_paw.broker.store import Box, box_of
from git_paw.daemon.context import Context
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session.state import mail
from git_paw.session.state.live import look
from git_paw.session.state.record import Session
from git_paw.session.status import state
from git_paw.session.talking import steering
from git_paw.tmux.clients import typed_in

log = logging.getLogger(__name__)

# The mail itself stays out: what is typed at a prompt counts as the user's own word.
NUDGE = "git-paw: you have mail. Read it with the `inbox` tool or `git paw inbox`."
BUSY_SECONDS = 2.0
QUIET_SECONDS = 15.0
TYPING_SECONDS = 20.0


def run(context: Context) -> None:
    while session := context.session():
        seen = mail.head(context.repo)
        soon = _nudge_all(context.repo, session)
        time.sleep(0.5)  # A burst of mail is one round.
        mail.wait(context.repo, seen, BUSY_SECONDS if soon else QUIET_SECONDS)


def _nudge_all(repo: Repo, session: Session) -> bool:
    """Returns whether somebody who has mail may soon be idle."""
    with mail.opened(repo) as store:
        boxes = store.boxes(mail.members(session))
    untold = {name: box for name, box in boxes.items() if box.called > max(box.read, box.told)}
    untold.pop(mail.USER, None)
    if not untold:
        return False
    live = look(session)
    # Not one that is just `running`: with no signal from its CLI, it may be at a dialog.
    states = {name: state(repo, live, name) for name in untold}
    if idle := [name for name in untold if states[name] == "idle"]:
        # Our Enter would submit the half of a prompt that the user has typed.
        taken = typed_in(live.server, TYPING_SECONDS)
        due = [name for name in idle if live.panes[name].id not in taken]
        process.parallel(lambda name: _nudge(repo, session, name, untold[name]), due)
    return any(now in ("starting", "working", "waiting", "idle") for now in states.values())


def _nudge(repo: Repo, session: Session, name: str, box: Box) -> None:
    try:
        steering.send(repo, name, NUDGE, task=False)
    except steering.Refused:
        return  # Nothing was typed, so the next round tries again.
    except PawError as error:
        log.warning("%s was not told of its mail: %s", name, error.cause)
    with mail.opened(repo) as store:
        store.mark(box_of(name, mail.members(session)), "told", box.called)
