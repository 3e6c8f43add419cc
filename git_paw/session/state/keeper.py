"""Starting the session's background process, under a keeper that restarts it."""

import contextlib
import fcntl
import os
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

from git_paw import process
from git_paw.broker import listener
from git_paw.errors import PawError
from git_paw.files import exists, write_atomic
from git_paw.git.repo import Repo
from git_paw.session.state import lock, record
from git_paw.session.state.live import RUN_VARIABLE, run_mark
from git_paw.session.state.record import Session
lazy from git_paw.agents import reaping

DAEMON = ".daemon"

# The keeper holds the socket too, so callers queue while the daemon restarts. A daemon that was
# killed always comes back; one that keeps failing by itself is given up.
_KEEPER = """
restarts=0 failures=0
until "$GIT_PAW_PYTHON" -P -m "$GIT_PAW_MODULE" "$@" "$restarts"; do
    code=$?
    echo "the daemon ended with $code"
    if [ $code -le 128 ]; then
        [ $((failures += 1)) -lt 5 ] || exit 1
        sleep 1
    fi
    restarts=$((restarts + 1))
done
"""


def log_path(repo: Repo) -> Path:
    return repo.state_dir / "daemon.log"


def is_running(repo: Repo) -> bool:
    return lock.is_held(repo.state_dir / "daemon.lock")


def new_token(repo: Repo, token: str | None = None) -> None:
    write_atomic(record.token_file(repo), (token or os.urandom(24).hex()).encode())


def start(repo: Repo, session: Session, bound: socket.socket | None) -> None:
    """Returns at once: until the daemon is up, requests wait in the socket's queue."""
    write_atomic(log_path(repo), b"")
    env = process.child_env() | {
        RUN_VARIABLE: run_mark(session, DAEMON),
        "GIT_PAW_PYTHON": sys.executable,
        "GIT_PAW_MODULE": "git_paw.daemon",
    }
    with open(repo.state_dir / "daemon.lock", "ab") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        sockets = [bound.fileno()] if bound else []
        arguments = [str(repo.common_dir), str(repo.root), str(sockets[0] if sockets else -1)]
        process.spawn(
            ["/bin/sh", "-c", _KEEPER, "git-paw-keeper", *arguments],
            env=env,
            log=log_path(repo),
            pass_fds=[held.fileno(), *sockets],
        )


def revive(repo: Repo, session: Session) -> None:
    """Start it again beside live agents: on the port that they know, if that is still free."""
    # One whose lock file was deleted lives on, and has the port.
    reaping.end(lambda: reaping.family((), RUN_VARIABLE, [run_mark(session, DAEMON)]))
    with contextlib.ExitStack() as stack:
        bound = None
        if session.broker_url:
            address = urlsplit(session.broker_url)
            host = address.hostname or "127.0.0.1"
            try:
                bound = stack.enter_context(listener.listen(host, address.port or 0))
            except PawError:
                bound = stack.enter_context(listener.listen(host))
            session.broker_url = listener.url_of(bound)
            if not exists(record.token_file(repo)):
                marks = [run_mark(session, agent.id) for agent in session.agents]
                agents = reaping.family((), RUN_VARIABLE, marks)
                new_token(repo, reaping.variable_of(agents, "GIT_PAW_BROKER_TOKEN"))
        start(repo, session, bound)
