"""Making a new worktree fit to run, and clearing up after it. `setup` is the launcher's."""

import logging
import os
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path, PurePath

from git_paw import process
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.files import exists, read_text
from git_paw.git import ignoring
from git_paw.git.repo import Repo
from git_paw.session.removal import guard
from git_paw.session.state.record import Agent
from git_paw.text import count, listing, one_line

log = logging.getLogger(__name__)

INCLUDE = ".worktreeinclude"


def copy_files(repo: Repo, config: Config, *worktrees: Path) -> None:
    """Copy the main checkout's untracked files that `.worktreeinclude` or `copy` names."""
    names = _named(repo, config)
    if not names:
        return
    log.info("Copying %s from the main checkout", count(len(names), "file"))
    copied = process.parallel(lambda worktree: _copy_into(repo, worktree, names), worktrees)
    if exposed := ignoring.keep_ignored(repo, dict(zip(worktrees, copied, strict=True))):
        log.warning(
            "git does not ignore these copies, so they count as the agents' work:\n%s\n"
            "To keep them out of commits, add them to .gitignore.",
            listing(exposed, 5),
        )


def teardown(config: Config, worktree: Path, variables: Mapping[str, str] | None = None) -> None:
    """Run `[worktree] teardown`, with `variables` added. A failure costs only a warning."""
    seconds = config.worktree.teardown_seconds
    deadline = time.monotonic() + seconds
    env = {**process.child_env(), "PWD": str(worktree), **(variables or {})}
    for command in config.worktree.teardown:
        log.info("Teardown in %s: %s", worktree.name, one_line(command))
        left = max(deadline - time.monotonic(), 0)
        try:
            argv = ["/bin/sh", "-c", command]
            process.run(argv, cwd=worktree, env=env, timeout=left, merge_output=True)
        except process.TimedOut:
            log.warning(
                "teardown in %s was ended after %d s\nTo allow more, set %s.",
                *(worktree.name, seconds, "[worktree] teardown_seconds"),
            )
            return
        except process.CommandFailed as failure:
            said = "".join(f"\n{line}" for line in failure.result.out.splitlines()[-10:])
            log.warning(
                "teardown in %s failed (exit %d)%s", worktree.name, failure.result.code, said
            )
        except PawError as error:
            log.warning("teardown in %s did not run: %s", worktree.name, error.cause)


def teardown_agents(repo: Repo, config: Config, agents: list[Agent]) -> None:
    """For halted agents whose worktrees are about to go."""

    def tear_down(agent: Agent) -> None:
        try:
            guard.removable(repo, agent)
        except guard.NotOurs:
            return  # It will be left as it is.
        if exists(agent.worktree):
            own = {"AGENT_ID": agent.id, "BRANCH": agent.branch, "PORT": str(agent.port)}
            teardown(config, agent.worktree, {f"GIT_PAW_{k}": value for k, value in own.items()})

    if config.worktree.teardown:
        process.parallel(tear_down, agents)


def _named(repo: Repo, config: Config) -> list[str]:
    include = repo.root / INCLUDE
    lines = [re.sub(r"(?<![\\ ]) +$", "", line) for line in read_text(include).splitlines()]
    for pattern in config.worktree.copy:
        if pattern.startswith("~/") or ".." in PurePath(pattern).parts:
            log.warning("%s is not copied: it is outside the repository", pattern)
    patterns = [
        pattern.removeprefix(".") if pattern.startswith("./") else pattern
        for pattern in (*lines, *config.worktree.copy)
        if pattern.strip() and not pattern.startswith("#")
    ]
    names = []
    for name in ignoring.untracked_matching(repo, patterns) if patterns else ():
        if name.startswith(".git-paw/"):
            continue
        if name.endswith("/"):
            log.warning("%s is not copied: it is a repository of its own", name)
        else:
            names.append(name)
    return names


def _copy_into(repo: Repo, worktree: Path, names: list[str]) -> list[str]:
    """Those of `names` that were copied. The branch's own files, links and submodules stay."""
    tracked, root, copied = ignoring.tracked(worktree), worktree.resolve(), []
    for name in names:
        source, target = repo.root / name, root / name
        if name in tracked or os.path.lexists(target):
            continue
        through = not tracked.isdisjoint(map(str, PurePath(name).parents))
        if through or os.path.realpath(target.parent) != str(target.parent):
            log.warning("%s is not copied: its folder is no plain folder in %s", name, root.name)
            continue
        try:
            _make_parents(source, target)
            _copy(repo, source, target)
            copied.append(name)
        except OSError as error:
            log.warning("%s is not copied to %s: %s", name, root.name, error.strerror or error)
            target.unlink(missing_ok=True)
    return copied


def _make_parents(source: Path, target: Path) -> None:
    if not exists(target.parent):
        _make_parents(source.parent, target.parent)
        target.parent.mkdir(mode=source.parent.stat().st_mode & 0o777 | 0o700)


def _copy(repo: Repo, source: Path, target: Path) -> None:
    if source.is_symlink():
        link = os.readlink(source)
        leads_to = Path(os.path.normpath(source.parent / link))
        # A relative link that leaves the repository would lead elsewhere from the worktree.
        target.symlink_to(link if leads_to.is_relative_to(repo.root) else leads_to)
    else:
        target.touch(mode=0o600, exist_ok=False)  # A secret is never readable by others.
        shutil.copy2(source, target)
