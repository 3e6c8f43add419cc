"""Held requests, woken by the messages that they wait for."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Collection

from git_paw.broker.store import Entry, Page


class _Held:
    def __init__(self, box: str | None, page: Page) -> None:
        self.box, self.page, self.woken = box, page, asyncio.Event()


class Waiting:
    def __init__(self) -> None:
        self._held: set[_Held] = set()

    async def read(
        self, page: Callable[[int], Page], since: int, box: str | None, seconds: float
    ) -> Page:
        """The first page with anything in it, or an empty one after `seconds`."""
        deadline, held = time.monotonic() + seconds, _Held(box, page(since))
        self._held.add(held)
        try:
            while not held.page.entries and time.monotonic() < deadline:
                held.woken.clear()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(deadline - time.monotonic()):
                        await held.woken.wait()
                if not held.page.entries:
                    held.page = page(held.page.last_seq)
            return held.page
        finally:
            self._held.remove(held)

    def hand_out(self, entry: Entry, boxes: Collection[str]) -> None:
        """A reader who has missed nothing gets it without a query, so news reaches all at once."""
        for held in self._held:
            if held.page.last_seq != entry.seq - 1:  # Another process has written meanwhile.
                held.woken.set()
            elif not held.page.entries:
                held.page.last_seq = entry.seq
                if held.box is None or held.box in boxes:
                    held.page.entries.append(entry)
                    held.woken.set()

    def wake(self) -> None:
        for held in self._held:
            held.woken.set()
