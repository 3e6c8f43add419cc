"""The daemon's background work. Each duty is a module whose `run(context)` has its own thread."""

import importlib
import logging
import threading
import time

from git_paw.daemon.context import Context

log = logging.getLogger(__name__)

# Each duty's module, and the seconds before it is loaded: the broker's start-up goes first.
DUTIES = {
    "leaving": 1.0,
    "settling": 1.0,
    "announcing": 1.0,
    "prompting": 1.0,
    "watching": 1.0,
    "nudging": 1.0,
}


def start(context: Context) -> None:
    for name, delay in DUTIES.items():
        threading.Thread(target=_keep, args=(context, name, delay), name=name, daemon=True).start()


def _keep(context: Context, name: str, delay: float) -> None:
    """A duty that fails is run again, ever later, so that its log stays short."""
    while True:
        time.sleep(delay)
        try:
            importlib.import_module(f"git_paw.daemon.{name}").run(context)
            return
        except Exception:
            log.exception("%s failed", name)
            delay = min(max(delay, 0.5) * 2, 600)
