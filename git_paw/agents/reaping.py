"""Finding and ending every process that something of ours started."""

import contextlib
import os
import signal
from collections.abc import Callable, Collection
from pathlib import Path

import psutil

from git_paw.files import private_dir
from git_paw.process import wait_until

GRACE_SECONDS = 3.0

Finder = Callable[[], set[psutil.Process]]


def family(leaders: Collection[int], variable: str, marks: Collection[str]) -> set[psutil.Process]:
    """The session `leaders`' processes, those with `variable` in `marks`, and their descendants.

    The variable finds a process that has left for a session of its own and lost its parent.
    """
    found: list[psutil.Process] = []
    children: dict[int, list[psutil.Process]] = {}
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            with process.oneshot():
                if _has_ended(process):
                    continue
                children.setdefault(process.ppid(), []).append(process)
            if os.getsid(pid) in leaders or process.environ().get(variable) in marks:
                found.append(process)
    for process in found:
        found.extend(children.pop(process.pid, ()))
    return set(found) - {psutil.Process()}


def reopen_socket(socket: str, variable: str, prefix: str) -> bool:
    """Have the tmux server of our panes make its deleted socket again, as USR1 asks it to.

    Cleaners of /tmp delete it, and the agents would pass for dead while they work on.
    """
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            env = process.environ()
            if not env.get(variable, "").startswith(prefix):
                continue
            server = process.parent()
            if server and env.get("TMUX", "").startswith(f"{socket},{server.pid},"):
                private_dir(Path(socket).parent)
                server.send_signal(signal.SIGUSR1)
                return wait_until(Path(socket).exists, GRACE_SECONDS)
    return False


def variable_of(processes: set[psutil.Process], name: str) -> str | None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if value := process.environ().get(name):
                return value
    return None


def ancestors() -> set[int]:
    """The ids of this process and those above it."""
    return {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}


def our_own(processes: set[psutil.Process], above: set[int]) -> set[psutil.Process]:
    """Those that this command depends on: the ones `above` it, and its pipeline."""
    own = set()
    for process in processes:
        with contextlib.suppress(OSError):
            if process.pid in above or os.getpgid(process.pid) == os.getpgrp():
                own.add(process)
    return own


def alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and not _has_ended(process)
    except psutil.Error:
        return False


def _has_ended(process: psutil.Process) -> bool:
    """Linux calls it a zombie once its main thread ends, though others may still hold its port."""
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1


def end(find: Finder, grace: float = GRACE_SECONDS) -> None:
    """TERM, then KILL, looking again for what was started meanwhile."""
    # Interactive shells ignore TERM and leave on HUP; a stopped process needs CONT to hear either.
    polite = (signal.SIGTERM, signal.SIGHUP, signal.SIGCONT)
    processes = find()
    for signals, seconds in ((polite, grace), *[((signal.SIGKILL,), 1.0)] * 5):
        if not processes:
            return
        _signal_and_wait(processes, signals, seconds)
        processes = set(filter(alive, processes)) | find()


def _signal_and_wait(
    processes: set[psutil.Process], signals: Collection[int], seconds: float
) -> None:
    for number in signals:
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)  # psutil guards against the reuse of its id.
    wait_until(lambda: not any(map(alive, processes)), seconds)
