"""One step's view of a selftest's sandbox: commands under a deadline, and what they show.

It asks git and tmux by itself, not through `session`, so that a fault there cannot hide itself.
"""

import json
import os
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from git_paw import process
from git_paw.checks.sandbox import Sandbox
from git_paw.errors import PawError

STEP_SECONDS = 20.0


class Unexpected(PawError):
    def __init__(self, expected: str, seen: str, detail: str = "") -> None:
        super().__init__(f"expected {expected}, saw {seen}", detail)


class SeenPane(NamedTuple):
    id: str
    position: int
    pid: int
    dead: bool
    session: str


def expect(what: str, expected: object, seen: object) -> None:
    if seen != expected:
        raise Unexpected(f"{what} {expected}", str(seen))


class Deadline:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._end = time.monotonic() + STEP_SECONDS

    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.01)

    def wait(self, condition: Callable[[], object]) -> bool:
        # Time is kept back, so that the step can still say what it saw.
        return process.wait_until(condition, self.left() - 2)


class Probe:
    def __init__(self, sandbox: Sandbox, deadline: Deadline) -> None:
        self.sandbox = sandbox
        self.state_dir = sandbox.repo / ".git" / "git-paw"
        self._deadline = deadline

    def paw(self, *args: str, env: dict[str, str] | None = None, fds: Collection[int] = ()) -> None:
        self._run(f"git paw {args[0]}", [*process.own_module("git_paw"), *args], env, fds)

    def git(self, *args: str) -> str:
        return self._run(f"git {args[0]}", ["git", *args]).out

    def tmux(self, *args: str) -> str:
        argv = ["tmux", "-u", "-S", str(self.sandbox.socket), *args]
        return self._run(f"tmux {args[0]}", argv).out

    def discovery(self) -> dict[str, Any]:
        paths = list((self.sandbox.repo / ".git-paw" / "sessions").glob("*.json"))
        expect("discovery files:", 1, len(paths))
        try:
            document: dict[str, Any] = json.loads(paths[0].read_bytes())
        except ValueError as error:
            raise Unexpected("JSON in the discovery file", str(error)) from None
        return document

    def worktrees(self) -> dict[str, Path]:
        """By branch, as git lists them. One that has no branch goes by its path."""
        found = {}
        for block in self.git("worktree", "list", "--porcelain", "-z").split("\0\0")[:-1]:
            lines = {
                key: value for key, _, value in (line.partition(" ") for line in block.split("\0"))
            }
            path = lines.get("worktree", "")
            found[lines.get("branch", path).removeprefix("refs/heads/")] = Path(path)
        return found

    def panes(self) -> list[SeenPane]:
        """Every pane on the private socket, confirmed by the server's own word."""
        fields = "#{pane_id} #{pane_index} #{pane_pid} #{pane_dead} #{session_name} #{socket_path}"
        found = []
        for line in self.tmux("list-panes", "-a", "-F", fields).splitlines():
            pane_id, position, pid, dead, session, socket = line.split(" ", 5)
            expect("the tmux socket", self.sandbox.socket, Path(os.path.realpath(socket)))
            found.append(SeenPane(pane_id, int(position), int(pid), dead == "1", session))
        return found

    def screen(self, pane_id: str) -> str:
        return self.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", pane_id).strip()

    def _run(
        self,
        name: str,
        argv: list[str],
        env: dict[str, str] | None = None,
        fds: Collection[int] = (),
    ) -> process.Result:
        try:
            return process.run(
                argv,
                cwd=self.sandbox.repo,
                env=self.sandbox.env() | (env or {}),
                timeout=self._deadline.left(),
                pass_fds=fds,
            )
        except process.TimedOut as error:
            expected = f"`{name}` to end within the step's {STEP_SECONDS:.0f} s"
            raise Unexpected(expected, "it still running", error.result.err) from None
        except process.CommandFailed as error:
            result = error.result
            raise Unexpected(f"`{name}` to exit 0", f"exit {result.code}", result.err) from None
