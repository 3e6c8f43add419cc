"""What the daemon's parts share."""

from git_paw.files import read_optional
from git_paw.git.repo import Repo
from git_paw.session.state import record
from git_paw.session.state.record import Agent, Session


class Context:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._path = record.paths(repo)[0]
        self._read: tuple[bytes | None, Session | None] = (None, None)

    def session(self) -> Session | None:
        """The record as it is now. Shared between threads, so nobody changes it."""
        data = read_optional(self._path)
        if data is None or data != self._read[0]:
            self._read = data, record.load(self.repo)
        return self._read[1]

    def roster(self) -> list[Agent]:
        session = self.session()
        return session.roster if session else []
