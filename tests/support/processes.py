"""Waiting on conditions, and finding the processes that one test started."""

import contextlib
import os
import time

import psutil


def until(condition, seconds=30):
    """Poll `condition` to a deadline and return its first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.02)
    return value


def marked(mark=None):
    """The live processes that inherited a test's PAW_TEST_MARK (this test's by default)."""
    mark = mark or os.environ["PAW_TEST_MARK"]
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("PAW_TEST_MARK") == mark:
                found.append(process)
    return found


def command_lines():
    """The words of each of this test's processes, but for those that end while we look."""
    found = {}
    for process in marked():
        with contextlib.suppress(psutil.Error):
            if words := process.cmdline():
                found[process] = words
    return found


def running(*words):
    """This test's processes that have all of `words`, without their forks that have yet to exec."""
    found = [each for each, line in command_lines().items() if set(words) <= set(line)]
    parents = []
    for process in found:
        with contextlib.suppress(psutil.Error):
            parents += [process] * (process.parent() not in found)
    return parents


def daemon():
    return until(lambda: running("git_paw.daemon"))[0]


def end_marked(mark):
    while processes := marked(mark):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)
