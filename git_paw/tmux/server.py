"""Talking to one tmux server."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from git_paw import process
from git_paw.errors import PawError

# 3.2 draws `##` as text in borders, and has every pane option that we set.
MINIMUM_VERSION = (3, 2)
SECONDS = 15.0

Command = Sequence[str]

_NO_SERVER = re.compile(
    r"no server running|error connecting to .*\(No such file or directory\)"
    r"|server exited|lost server|no current target|no sessions"
)


class Server(NamedTuple):
    socket: str | None = None  # None: the one that plain `tmux` would use.

    def argv(self, *args: str) -> list[str]:
        # Without -u, tmux prints tabs and accents as `_` under LC_ALL=C.
        return ["tmux", "-u", *(["-S", self.socket] if self.socket else []), *args]

    def ask(self, *args: str) -> str | None:
        """One command's output, or None if no server runs. Any other failure raises."""
        argv = self.argv(*args)
        result = process.run(argv, ok=None, timeout=SECONDS, cwd=Path("/"))
        if result.code and "(Operation not permitted)" in result.err:
            raise PawError(
                f"tmux cannot be reached: {result.err.strip()}",
                "In a sandbox, use git-paw's MCP tools, or run this outside it.",
            )
        if result.code and not _NO_SERVER.search(result.err):
            raise process.CommandFailed(argv, result)
        return None if result.code else result.out

    def batch(
        self, commands: Iterable[Command], *, start_in: Path | None = None, check: bool = True
    ) -> process.Result:
        """Run commands in one invocation, stopping at the first that fails.

        They go on stdin, since arguments are limited to 16 KB, and as one line, since later
        lines would run after a failure. `start_in` starts a server if none runs, and is the
        folder of a session that the batch creates.
        """
        line = " ; ".join(" ".join(map(quote, command)) for command in commands)
        argv = self.argv(*(["start-server", ";"] if start_in else []), "source-file", "-")
        return process.run(
            argv,
            cwd=start_in or Path("/"),
            stdin=f"{line}\n".encode(),
            timeout=SECONDS,
            ok=(0,) if check else None,
        )

    def each(self, commands: Sequence[Command]) -> None:
        """Run commands in one invocation, going on past any whose target has gone meanwhile."""
        if commands:
            lines = "".join(" ".join(map(quote, command)) + "\n" for command in commands)
            argv = self.argv("source-file", "-")
            process.run(argv, cwd=Path("/"), stdin=lines.encode(), timeout=SECONDS, ok=None)


def quote(word: str) -> str:
    """`word` as one argument of a tmux command, with nothing in it left for the parser."""
    escaped = re.sub(
        rb"[^\w ./:=@%,{}#?+-]", lambda byte: b"\\%03o" % byte[0][0], os.fsencode(word)
    )
    return f'"{escaped.decode()}"'


def literal(text: str) -> str:
    """`text` for a place where tmux expands formats or styles."""
    return text.replace("#", "##")


def enclosing() -> str | None:
    """The socket of the server that we run inside."""
    return os.environ.get("TMUX", "").rsplit(",", 2)[0] or None


def default_socket() -> str:
    """The socket that plain `tmux` would use."""
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    return enclosing() or f"{folder}/tmux-{os.getuid()}/default"
