"""A real terminal to type in: a pane on a second tmux server, apart from the product's."""

import itertools
import os

from tests.support.processes import until
from tests.support.project import tmux

_numbers = itertools.count()


class Terminal:
    def __init__(self, *argv, cwd, size=(80, 24)):
        self._server = ("-L", f"terminal{next(_numbers)}", "-f", os.devnull)
        # The shell stays behind to show the exit code, and the program must not see this tmux.
        wrapper = 'trap : INT; unset TMUX TMUX_PANE; "$@"; echo "[exit $?]"; exec cat'
        geometry = ("-x", size[0], "-y", size[1], "-c", cwd)
        tmux(*self._server, "new-session", "-d", *geometry, "sh", "-c", wrapper, "sh", *argv)
        if tmux("-V").startswith("tmux 3.2"):  # It ignores a detached session's size.
            tmux(*self._server, "resize-window", *geometry[:4])

    def screen(self):
        return tmux(*self._server, "capture-pane", "-p", "-J", "-S", "-")

    def expect(self, text):
        try:
            return until(lambda: text in (screen := self.screen()) and screen)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed on:\n{self.screen()}") from None

    def type(self, text):
        tmux(*self._server, "send-keys", "-l", "--", text)

    def press(self, *keys):
        tmux(*self._server, "send-keys", *keys)
