"""The threads that keep the dashboard up to date. Each replaces a value whole, then says so."""

import os
import threading
from collections.abc import Callable
from typing import Literal

from rich.text import Text

from git_paw.dashboard import words
from git_paw.dashboard.board import Board, Row, board
from git_paw.dashboard.jobs import Job
from git_paw.dashboard.talk import KEPT, Said, said
from git_paw.dashboard.work import Surveyor, Work
from git_paw.errors import PawError, explained
from git_paw.git.repo import Repo
from git_paw.session import diffs
from git_paw.session.state import mail
from git_paw.tmux import screen

View = Literal["screen", "diff", "log", "output"]

# tmux has no event for what a pane shows, so it is asked.
SCREEN_SECONDS = 1.0
UNSEEN_SECONDS = 3.0
JOB_SECONDS = 0.25
_STOPPED = "Stopped. `git paw start` brings it back."


class Feed:
    def __init__(self, repo: Repo, changed: Callable[[], object]) -> None:
        self._repo, self._changed = repo, changed
        self.board: Board | None = None
        self.problem: str | None = None
        self.work = Work({}, [], {})
        self.log: list[Said] = []
        self.jobs: list[Job] = []
        self.chosen: str | None = None
        self.view: View = "screen"
        self._content: tuple[object, object, list[Text]] = (None, None, [])  # Of what, as of when.
        self._wake, self._stop = threading.Event(), threading.Event()
        self._surveyor = Surveyor(repo, self._surveyed)
        self._ticker = threading.Thread(target=self._tick)

    @property
    def row(self) -> Row | None:
        rows = self.board.rows if self.board else []
        return next((row for row in rows if row.name == self.chosen), rows[0] if rows else None)

    def content(self, row: Row, view: View) -> list[Text]:
        of, _, lines = self._content
        return lines if of == (row.name, view) else []

    def look_at(self, name: str | None, view: View) -> None:
        self.chosen, self.view = name, view
        self._wake.set()
        self._changed()

    def start(self) -> None:
        self._ticker.start()
        self._surveyor.start()
        threading.Thread(target=self._listen, daemon=True).start()

    def stop(self) -> None:
        """Waits for git, so that no scratch file is left."""
        self._stop.set()
        self._wake.set()
        self._surveyor.stop()
        if self._ticker.is_alive():
            self._ticker.join()

    def _tick(self) -> None:
        shown = None
        while not self._stop.is_set():
            self._wake.clear()
            try:
                self.board, self.problem = board(self._repo), None
            except (PawError, OSError) as error:
                self.board, self.problem = None, explained(error)
            seen = self._is_seen()
            self._surveyor.follow(self.board.session.roster if self.board else [], seen)
            self._fill()
            for job in self.jobs:
                job.update()
            summary = self.board and (self.board.status, self.board.rows)
            now = (summary, self.problem, self._content, [(j.output, j.code) for j in self.jobs])
            if now != shown:
                shown = now
                self._changed()
            busy = any(job.code is None for job in self.jobs)
            self._wake.wait(JOB_SECONDS if busy else SCREEN_SECONDS if seen else UNSEEN_SECONDS)

    def _is_seen(self) -> bool:
        """False in a pane of ours whose session nobody is attached to."""
        panes = self.board.live.panes.values() if self.board else []
        return all(pane.attached for pane in panes if pane.pid == os.getpid())

    def _fill(self) -> None:
        row, view = self.row, self.view
        if self.board is None or row is None or view not in ("screen", "diff"):
            return
        live = self.board.live
        of, version = (row.name, view), self._surveyor.version(row.branch)
        try:
            if view == "screen":
                pane = live.panes.get(row.name)
                shown = screen.capture(live.server, pane.id) if pane else _STOPPED
                lines = words.block(shown)
            elif self._content[:2] == (of, version):
                return
            else:
                lines = words.patch(diffs.patch(self._repo, row.agent) if row.agent else "")
        except (PawError, OSError) as error:
            lines = words.block(explained(error), words.DIM)
        self._content = of, version, lines

    def _surveyed(self, work: Work) -> None:
        self.work = work
        self._wake.set()
        self._changed()

    def _listen(self) -> None:
        since = 0
        while not self._stop.is_set():
            try:
                head = mail.head(self._repo)
                kept = self.log if 0 < since <= head else []  # Else this is a new session.
                page = mail.read(self._repo, max(since if kept else 0, head - KEPT))
                if (log := [*kept, *map(said, page.entries)][-KEPT:]) != self.log:
                    self.log = log
                    self._wake.set()  # A report or a question, perhaps.
                    self._changed()
                since = page.last_seq
                self._stop.wait(0.1)  # A burst is drawn once.
                mail.wait(self._repo, since, 60)
            except PawError, OSError:
                self._stop.wait(SCREEN_SECONDS)
