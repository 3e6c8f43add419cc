"""Doctor's Hooks group: would a push really run our checks?"""

import os
import shutil
from collections.abc import Iterator

from git_paw import process
from git_paw.checks.findings import Finding, Scene, fail, from_error, ok, warn
from git_paw.config import Hook
from git_paw.files import is_dir
from git_paw.git import hooks
from git_paw.git.repo import Repo

NAME = "pre-push"
INSTALL = "Run `git paw hook install`."


def check(scene: Scene) -> Iterator[Finding]:
    if scene.repo is None:
        return
    hook = hooks.find(scene.repo)
    if hook.caller is None:
        yield _inactive(scene.repo, hook, wanted=scene.config.hook != Hook())
        return
    program = hooks.shim_program(hook.caller) if hooks.is_shim(hook.caller) else "git-paw"
    if not (shutil.which(program) or shutil.which("git-paw")):
        yield fail(NAME, f"every push fails, because {program} is not found", INSTALL)
        return
    if flaw := hook.flaw:
        yield from_error(NAME, flaw, "warn")
        return
    if scene.unapproved:
        detail = "pushes are blocked until the repository's config is approved"
        yield warn(NAME, detail, "Run `git paw trust`.")
        return
    checks = scene.config.hook.checks
    yield ok(NAME, f"active through {hook.caller}; checks: {', '.join(checks) or 'none'}")
    if "tests" in checks and not scene.config.supervisor.commands():
        yield warn("tests", "it is skipped: it has no command", "Set [supervisor] test_command.")
    if "inference" in checks and not scene.config.inference.config:
        yield warn("inference", "it is skipped: it has no config", "Set [inference] config.")

    repo, roster = scene.repo, scene.session.roster if scene.session else []
    if hooks.own_folder(repo) != hook.path.parent:
        present = [agent for agent in roster if is_dir(agent.worktree)]
        found = process.parallel(lambda agent: hooks.find(repo, agent.worktree), present)
        if bare := [a.branch for a, each in zip(present, found, strict=True) if not each.caller]:
            yield warn(
                "agents' pushes",
                f"core.hooksPath leads to no such hook in the worktrees of: {', '.join(bare)}",
                "Commit the hook, or install its manager with a [worktree] setup command.",
            )


def _inactive(repo: Repo, hook: hooks.PrePush, *, wanted: bool) -> Finding:
    remedy = INSTALL if hook.private else hook.how_to_add
    own = hooks.own_folder(repo)
    if hooks.shim_in(hook.path.parent):
        return warn(NAME, f"not active: {hook.path} is not executable", remedy)
    if hooks.shim_in(own):
        return warn(NAME, f"not active: core.hooksPath sends git to {hook.path.parent}", remedy)
    if any(map(hooks.is_shim, own.glob("pre-push?*"))) or os.path.lexists(own / hooks.EARLIER):
        return warn(NAME, f"not active: another tool has replaced {hook.path}", remedy)
    if wanted:
        return warn(NAME, "not active, though [hook] checks is set", remedy)
    how = "adds it" if hook.private else "says how to add it"
    return ok(NAME, f"not installed; `git paw hook install` {how}")
