"""The daemon ends with its session, however that ends."""

import contextlib
import os
import time

import psutil

from git_paw.agents.reaping import alive
from git_paw.daemon.context import Context
from git_paw.errors import PawError
from git_paw.session.state import lock
from git_paw.session.state.live import look

LISTING_SECONDS = 30


def run(context: Context) -> None:
    while True:
        watched: list[psutil.Process] = []
        # While a command is at work, the panes may be yet to come.
        if not lock.is_busy(context.repo):
            session = context.session()
            with contextlib.suppress(PawError, psutil.Error):
                live = look(session) if session else None
                if live and live.running:
                    pids = [pane.pid for pane in live.panes.values() if not pane.dead]
                    watched = [psutil.Process(pid) for pid in pids[:1]]
                elif not lock.is_busy(context.repo) and context.session() == session:
                    os._exit(0)
        # One live pane proves that the session is there, without asking tmux.
        for _ in range(LISTING_SECONDS):
            time.sleep(1)
            if not watched or not alive(watched[0]) or not context.session():
                break
