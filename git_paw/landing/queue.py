"""The merge queue: the base moves only to a commit on which the checks have passed."""

import contextlib
import datetime
import logging
import shlex
from collections.abc import Iterator
from typing import Literal, NamedTuple, TextIO

from msgspec import Struct

from git_paw import lifetime
from git_paw.broker.messages import AdvancedMain
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.files import exclusive, exists, is_dir
from git_paw.git import advancing, branches, merging
from git_paw.git.branches import HEADS
from git_paw.git.landed import was_copied
from git_paw.git.repo import Repo, git_dir_of
from git_paw.git.sandbox import Sandbox, sandbox
from git_paw.git.unsaved import unsaved
from git_paw.landing import scratch
from git_paw.landing.bases import bases_of
from git_paw.session.state import lock, mail
from git_paw.session.state.record import Agent
from git_paw.steps import Report, Reporter
from git_paw.text import listing

log = logging.getLogger(__name__)

TRIES = 3  # When the base moves during the checks, the merge is built and checked again.

# `ready` is a dry run's `landed`. `blocked` is no fault of the agent's.
Status = Literal["landed", "ready", "nothing", "conflict", "failed", "uncommitted", "blocked"]


class Options(NamedTuple):
    squash: bool = False
    into: str | None = None
    dry_run: bool = False
    committed_only: bool = False


class Landing(Struct):
    branch: str
    agent_id: str
    status: Status = "blocked"
    into: str | None = None
    commit: str | None = None  # The base's new commit.
    tested: bool = False
    conflicts: list[str] = []
    uncommitted: list[str] = []
    checks: Report | None = None
    error: str | None = None
    remedy: str | None = None
    told: bool = False  # Whether the agent was sent feedback.

    @property
    def ok(self) -> bool:
        return self.status in ("landed", "ready", "nothing")


def merge(
    repo: Repo, config: Config, agents: list[Agent], options: Options, stream: TextIO | None = None
) -> Iterator[Landing]:
    """Land each agent in turn, and hand back what fails. `stream` gets the steps of the checks."""
    if options.into is not None:
        branches.check_name(options.into)
        _tip(repo, options.into)
    if options.dry_run:
        with sandbox(repo) as box:
            imagined: dict[str, str] = {}
            yield from (_rehearse(repo, agent, options, box, imagined) for agent in agents)
        return
    for agent in agents:
        landing = land(repo, config, agent, options, stream)
        if landing.status in ("conflict", "failed"):
            hand_back(repo, landing)
        yield landing


def land(
    repo: Repo, config: Config, agent: Agent, options: Options, stream: TextIO | None
) -> Landing:
    """One agent's turn. It waits for any other queue, and holds no session lock."""
    path = repo.state_dir / "merge.lock"
    if lock.is_held(path):
        log.info("Waiting for another merge to finish")
    with exclusive(path):
        for left in reversed(range(TRIES)):
            landing = Landing(agent.branch, agent.id)
            with _blocking(landing):
                try:
                    _attempt(repo, config, agent, options, stream, landing)
                except advancing.Moved:
                    if not left:
                        raise
                    log.info("%s has moved, so %s is merged again", landing.into, agent.branch)
                    continue
            break
    return landing


def hand_back(repo: Repo, landing: Landing) -> None:
    """Tell the agent why it did not land, and what to do."""
    catch_up = f"Run `git merge {shlex.quote(landing.into or '')}` in your worktree"
    if landing.status == "conflict":
        errors = [f"Your branch conflicts with {landing.into} in:", listing(landing.conflicts, 50)]
        task = f"{catch_up}, resolve the conflicts"
    elif landing.status == "failed":
        errors = [f"With your branch merged into {landing.into}, {landing.error}:"]
        errors.append(landing.remedy or "(no output)")
        task = f"{catch_up}, repair that"
    else:
        errors = ["Your worktree has uncommitted work:", listing(landing.uncommitted, 50)]
        task = "Delete what does not belong to your branch"
    errors.append(f"Nothing was merged. {task}, commit, and report done again.")
    with _mailing():
        mail.feedback(repo, landing.agent_id, errors)
        landing.told = True


def _attempt(
    repo: Repo,
    config: Config,
    agent: Agent,
    options: Options,
    stream: TextIO | None,
    landing: Landing,
) -> None:
    into = landing.into = _target(repo, agent, options)
    base, tip = _tip(repo, into), _tip(repo, agent.branch)
    if not _is_due(repo, agent, options, base, tip, landing):
        return
    tree = _merge(repo, agent, into, base, tip, None, landing)
    if tree is None:
        return
    if not options.squash:
        commit = advancing.merge_commit(repo, tree, base, tip, agent.branch, into)
    elif merging.changed_paths(repo, base, tree):
        commit = advancing.squash_commit(repo, tree, base, tip, agent.branch)
    else:
        landing.status = "nothing"
        return
    advancing.check_free(repo, into, base, commit)  # Before the checks too, which may take long.
    if config.supervisor.commands():
        report = scratch.check(repo, config, commit, Reporter(stream, f"merge {agent.branch}"))
        landing.checks = report
        if report["status"] != "ok":
            landing.status = "failed"
            landing.error, landing.remedy = report["error"], report["remedy"]
            return
        landing.tested = True
    _advance(repo, landing, into, base, commit)


def _advance(repo: Repo, landing: Landing, into: str, base: str, commit: str) -> None:
    """Ctrl-C waits for it: git would leave the user's checkout with half of the new files."""
    try:
        with lifetime.undisturbed():
            advancing.advance(repo, into, base, commit)
            landing.status, landing.commit = "landed", commit
            now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
            with _mailing():
                mail.publish(repo, AdvancedMain(mail.PAW, landing.branch, commit, into, now))
    except KeyboardInterrupt:
        if landing.commit:
            log.info("%s has landed on %s", landing.branch, into)
        raise


def _rehearse(
    repo: Repo, agent: Agent, options: Options, box: Sandbox, imagined: dict[str, str]
) -> Landing:
    """`imagined` has each base as the agents before this one would leave it."""
    landing = Landing(agent.branch, agent.id)
    with _blocking(landing):
        into = landing.into = _target(repo, agent, options)
        base, tip = _tip(repo, into), _tip(repo, agent.branch)
        ours = imagined.get(into, base)
        due = _is_due(repo, agent, options, base, tip, landing)
        if due and (tree := _merge(repo, agent, into, ours, tip, box, landing)):
            advancing.check_free(repo, into, merging.merge_base(repo, base, tip) or base, tip)
            imagined[into] = box.commit(tree, ours, *[tip] * (not options.squash))
            landing.status = "ready"
        elif landing.conflicts and ours != base:
            landing.error = f"it conflicts with {into} once those before it have landed"
    return landing


def _is_due(
    repo: Repo, agent: Agent, options: Options, base: str, tip: str, landing: Landing
) -> bool:
    if exists(agent.worktree):
        landing.uncommitted = unsaved(agent.worktree).work
        admin = git_dir_of(agent.worktree)
        if admin and (current := branches.current(admin)) not in (None, agent.branch):
            landing.uncommitted.append(f"(the worktree is on the branch {current})")
    if landing.uncommitted and not options.committed_only:
        landing.status, landing.error = "uncommitted", "it has uncommitted work"
        return False
    if merging.is_ancestor(repo, tip, base) or was_copied(repo, tip, base):
        landing.status = "nothing"
        return False
    return True


def _merge(
    repo: Repo, agent: Agent, into: str, base: str, tip: str, box: Sandbox | None, landing: Landing
) -> str | None:
    """The merged tree, unless there is a conflict."""
    checkouts = (advancing.checkout_of(repo, into), agent.worktree, repo.root)
    checkout = next(path for path in checkouts if path and is_dir(path))
    tree, landing.conflicts = merging.merge(checkout, base, tip, box)
    if landing.conflicts:
        landing.status, landing.error = "conflict", f"it conflicts with {into}"
        return None
    return tree


def _target(repo: Repo, agent: Agent, options: Options) -> str:
    if options.into == agent.branch:
        raise PawError("it cannot land on its own branch", "Name another with --into BRANCH.")
    ref = HEADS + options.into if options.into else bases_of(repo, [agent])[agent.id].ref
    if not ref or not ref.startswith(HEADS):
        raise PawError("it has no local branch to land on", "Name one with --into BRANCH.")
    return ref.removeprefix(HEADS)


def _tip(repo: Repo, branch: str) -> str:
    if commit := branches.tip_of(repo, branch):
        return commit
    raise PawError(f"there is no local branch {branch}", "`git branch` lists them.")


@contextlib.contextmanager
def _blocking(landing: Landing) -> Iterator[None]:
    """An error holds up one agent, and the queue goes on."""
    try:
        yield
    except PawError as error:
        landing.status, landing.error, landing.remedy = "blocked", error.cause, error.remedy


@contextlib.contextmanager
def _mailing() -> Iterator[None]:
    try:
        yield
    except PawError as error:
        log.warning("the agents were not told: %s", error.cause)
