"""Ending panes and everything that they started. The pane that we run in goes last."""

import functools
from collections.abc import Collection

import psutil

from git_paw import lifetime
from git_paw.agents import launch, reaping
from git_paw.git.repo import Repo
from git_paw.session.state import record, views
from git_paw.session.state.keeper import DAEMON
from git_paw.session.state.live import RUN_VARIABLE, Live, look, run_mark
from git_paw.session.state.record import SUPERVISOR, Session
from git_paw.tmux.labels import label_commands
from git_paw.tmux.layout import retile
from git_paw.tmux.panes import Pane
from git_paw.tmux.server import Command


def halt_session(repo: Repo, session: Session, live: Live) -> None:
    """Also closes the panes that the user opened in the session, and ends the broker."""
    names = {DAEMON, SUPERVISOR, *live.panes, *(agent.id for agent in session.agents)}
    inside = [pane for pane in live.listing if pane.session_id == live.session_id]
    _halt(repo, session, live, names, inside)
    views.summary_path(repo).unlink(missing_ok=True)
    session.status, session.broker_url = "stopped", None
    for agent in session.agents:
        agent.pane_id = agent.pane_index = None


def halt_agents(repo: Repo, session: Session, live: Live, names: Collection[str]) -> None:
    _halt(repo, session, live, names, [])


def _halt(
    repo: Repo, session: Session, live: Live, names: Collection[str], others: list[Pane]
) -> None:
    ours = [live.panes[name] for name in names if name in live.panes]
    # A dead pane's process id may be a stranger's by now.
    leaders = {pane.pid for pane in ours if not pane.dead}
    marks = {run_mark(session, name) for name in names}
    find = functools.partial(reaping.family, leaders, RUN_VARIABLE, marks)
    above, spared = reaping.ancestors(), set()

    def find_others() -> set[psutil.Process]:
        found = find()
        spared.update(reaping.our_own(found, above))
        return found - spared

    reaping.end(find_others)
    for name in names:
        launch.forget_orders(record.agent_dir(repo, name))

    doomed = {pane.id: pane for pane in (*ours, *others)}
    own = [pane for pane in doomed.values() if not pane.dead and pane.pid in above]
    _close(live, doomed.keys() - {pane.id for pane in own}, whole=bool(others) and not own)

    def finish() -> None:
        lifetime.hold_on()
        if spared:
            reaping.end(find)
        # Time has passed, so the ids are checked again.
        now, known = look(session), {(pane.id, pane.pid) for pane in own}
        if last := {pane.id for pane in now.listing if (pane.id, pane.pid) in known}:
            _close(now, last, whole=bool(others))

    if own or spared:
        lifetime.at_exit.callback(finish)


def _close(live: Live, pane_ids: Collection[str], *, whole: bool) -> None:
    # A window that is linked into the user's own session outlives kill-session, with their panes.
    spared = {pane.id for pane in live.listing if pane.session_id != live.session_id}
    tagged = {pane.id for pane in live.panes.values()}
    commands: list[Command] = [
        ["kill-pane", "-t", pane_id]
        for pane_id in pane_ids
        if not whole or pane_id in spared & tagged
    ]
    if whole and live.session_id:
        commands.append(["kill-session", "-t", live.session_id])
    else:
        windows = {pane.window_id for pane in live.listing if pane.id in pane_ids}
        left = [p for p in live.panes.values() if p.window_id in windows and p.id not in pane_ids]
        commands += [retile(window) for window in {pane.window_id for pane in left}]
        commands += label_commands(left, {})
    live.server.each(commands)
