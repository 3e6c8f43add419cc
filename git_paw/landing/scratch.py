"""Running the configured checks on a commit, in a worktree made for that alone."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from git_paw import process
from git_paw.agents import launch, reaping
from git_paw.broker.listener import free_port
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.files import entries, exclusive, exists, private_dir
from git_paw.git import worktrees
from git_paw.git.repo import Repo
from git_paw.session import preparing
from git_paw.session.removal import rubbish
from git_paw.session.state import lock
from git_paw.session.state.live import RUN_VARIABLE
from git_paw.session.state.names import random_key
from git_paw.steps import Report, Reporter
from git_paw.text import duration

TAIL_LINES, TAIL_CHARACTERS = 60, 6000
NO_COMMAND = "no fmt, lint, build or test command is configured"
CONFIGURE = "Set test_command under [supervisor] in .git-paw/config.toml."

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


def check(repo: Repo, config: Config, commit: str, reporter: Reporter) -> Report:
    """Report each step and the verdict. A failure's `remedy` is the end of the command's output.

    It takes no session lock, so other commands go on while the checks run.
    """
    commands = config.supervisor.commands()
    if not commands:
        return reporter.skipped(NO_COMMAND)
    steps = [*(("setup", command) for command in config.worktree.setup), *commands.items()]
    with _reserved(repo) as key:
        path = _place(repo, key)
        reporter.step("check out")
        try:
            worktrees.add(repo, path, commit, key, worktrees.filling(repo), detach=True)
            preparing.copy_files(repo, config, path)
        except PawError as error:
            return reporter.failed(f"{commit[:7]} cannot be checked out", error.cause)
        env = launch.caller_env() | {
            "PWD": str(path),
            "GIT_PAW_AGENT_ID": key,
            "GIT_PAW_BRANCH": key,
            "GIT_PAW_PORT": str(free_port(set())),
            RUN_VARIABLE: key,
        }
        try:
            for name, command in steps:
                if reporter.current != name:
                    reporter.step(name)
                if failure := _run(command, path, env, config.supervisor.timeout_seconds):
                    return reporter.failed(*failure)
            return reporter.ok()
        finally:
            preparing.teardown(config, path, env)


def sweep(repo: Repo) -> None:
    """Remove what killed runs left. A live run holds the lock on its file."""
    with exclusive(private_dir(repo.state_dir) / "scratch.lock"):
        for run in entries(repo.state_dir / "scratch"):
            if not lock.is_held(run):
                _remove(repo, run)


@contextlib.contextmanager
def _reserved(repo: Repo) -> Iterator[str]:
    """A key that marks one run's worktree and processes, which go when the block ends."""
    sweep(repo)
    run = private_dir(repo.state_dir / "scratch") / f"scratch-{random_key()}"
    with contextlib.ExitStack() as stack:
        with exclusive(repo.state_dir / "scratch.lock"):  # No sweep sees it before it is held.
            stack.enter_context(exclusive(run))
        stack.callback(_remove, repo, run)
        yield run.name


def _place(repo: Repo, key: str) -> Path:
    """Beside the checkout, where `../` means the same.

    Never inside it: tools that search parent folders would find its modules and settings.
    """
    parent = repo.root.parent
    if not os.access(parent, os.W_OK):
        parent = Path(tempfile.gettempdir()).resolve()
    return parent / f"{repo.name}-{key}"


def _run(command: str, path: Path, env: dict[str, str], seconds: int) -> tuple[str, str] | None:
    """What went wrong, and the last that it printed."""
    try:
        process.run(
            ["/bin/sh", "-c", command], cwd=path, env=env, timeout=seconds, merge_output=True
        )
    except process.TimedOut as late:
        limit = f"{duration(seconds)} ([supervisor] timeout_seconds)"
        return f"`{command}` was stopped after {limit}", _tail(late.result.out)
    except process.CommandFailed as failed:
        return f"`{command}` failed (exit {failed.result.code})", _tail(failed.result.out)
    return None


def _tail(output: str) -> str:
    lines = _COLOUR.sub("", output[-TAIL_CHARACTERS:]).strip("\n").splitlines()
    return "\n".join(lines[-TAIL_LINES:])


def _remove(repo: Repo, run: Path) -> None:
    reaping.end(lambda: reaping.family((), RUN_VARIABLE, {run.name}))
    if found := worktrees.find(repo, run.name):
        # The name is this run's own, so it holds even if a test deleted the `.git` file.
        # A worktree that somebody moved, or locked, is theirs.
        ours = found.path and found.path.name.endswith(run.name) and not found.path.is_symlink()
        if ours and found.path and not (found.complete and found.lock is not None):
            if exists(found.path):
                rubbish.discard(repo, found.path)
            rubbish.discard(repo, found.admin)
            rubbish.sweep(repo)
    run.unlink(missing_ok=True)
