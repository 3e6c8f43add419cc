"""The agents that the options of `start` name, and what there is to pick from."""

from git_paw.agents import profiles
from git_paw.agents.profiles import Profile
from git_paw.config import Config
from git_paw.errors import PawError, UsageError
from git_paw.git import branches, worktrees
from git_paw.git.repo import Repo
from git_paw.session.starting.plan import Wanted


def of_preset(config: Config, name: str, cli: str | None) -> list[Wanted]:
    preset = config.presets.get(name)
    if preset is None:
        raise PawError(
            f"there is no preset {name!r}",
            f"The presets are: {', '.join(config.presets)}"
            if config.presets
            else "Add one to the config, as [presets.NAME] with branches = [...].",
        )
    if not preset.branches:
        raise PawError(f"the preset {name} has no branches", f"List them under [presets.{name}].")
    return [Wanted(branch, cli or preset.cli) for branch in preset.branches]


def with_task(agents: list[Wanted], task: str | None) -> list[Wanted]:
    """After a spec's own text, if there is one."""
    if task is None:
        return agents
    if not agents:
        raise UsageError("the prompt has no new agent to go to", "Name some with --branches.")
    return [a._replace(prompt=f"{a.prompt}\n\n{task}" if a.prompt else task) for a in agents]


def offered_branches(repo: Repo) -> tuple[list[str], set[str]]:
    """Those that an agent can have, newest first, and those that the user has checked out."""
    left = {found.path for found in worktrees.registrations(repo) if found.key}
    busy = {c.branch for c in worktrees.checkouts(repo) if c.branch and c.path not in left}
    return [name for name in branches.recent(repo) if name not in busy], busy


def offered_clis(config: Config) -> list[Profile]:
    """Those to ask about: none if the config or the machine leaves no choice."""
    if config.default_cli:
        return []
    installed = [cli for cli in profiles.available(config) if profiles.locate(cli)]
    return installed if len(installed) > 1 else []
