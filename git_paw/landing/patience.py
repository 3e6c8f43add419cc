"""When to stop waiting for an agent."""

import time
from typing import NamedTuple

from git_paw.agents.activity import State
from git_paw.errors import PawError
from git_paw.session.state.live import Live
from git_paw.tmux import screen

# A still screen may be a long build, so it is given this many times as long.
SILENCE = 20


class _Still(NamedTuple):
    what: tuple[State, int]
    screen: str | None
    since: float
    looked: float


class Patience:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._still: dict[str, _Still] = {}

    def is_over(self, live: Live, name: str, state: State, turn: int) -> bool:
        """Whether nothing more is to be expected of it. A new `turn` starts the wait again."""
        if state in ("exited", "stopped"):
            return True
        now, still = time.monotonic(), self._still.get(name)
        if still is None or still.what != (state, turn):
            still = _Still((state, turn), None, now, now)
        signalled = state in ("idle", "waiting")
        if not signalled and now - still.looked >= self._seconds:
            shown = _screen(live, name)
            still = _Still(still.what, shown, still.since if shown == still.screen else now, now)
        self._still[name] = still
        return now - still.since >= self._seconds * (1 if signalled else SILENCE)


def _screen(live: Live, name: str) -> str | None:
    try:
        return screen.capture(live.server, live.panes[name].id, 0)
    except PawError:  # Its pane has just closed, which the next listing shows.
        return None
