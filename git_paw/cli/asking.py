"""What `start` and `add` ask before they begin."""

import logging

from git_paw.agents import profiles
from git_paw.cli.parts import confirm, on_terminal
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.git.branches import check_name, resolve_base
from git_paw.git.repo import Repo
from git_paw.session.starting import choices
from git_paw.session.starting.plan import Request, Wanted
from git_paw.session.state import record
from git_paw.text import listing
lazy from git_paw.cli.picker import pick
lazy from git_paw.session.starting.from_specs import Found

log = logging.getLogger(__name__)

_EACH = "Choose for each branch"


def about_uncommitted(found: Found, *, force: bool, ask: bool) -> list[Wanted]:
    if found.uncommitted and not force:
        log.warning(
            "these specs have changes that are not committed:\n%s\n"
            "The agents get the new text in their prompts, but not in their worktrees.",
            listing(found.uncommitted),
        )
        if ask and on_terminal():
            confirm("Go on?")
    return found.agents


def for_the_rest(repo: Repo, config: Config, request: Request) -> list[Wanted]:
    """The agents of a new session, with the branches and CLIs that the options left open."""
    if not on_terminal() or record.load(repo):
        return request.agents
    clis = [] if request.cli else choices.offered_clis(config)
    agents = request.agents
    if not agents and not request.supervisor:
        # What would be refused anyway is refused before the questions.
        if not clis:
            profiles.require(request.cli or profiles.default_cli(config), config)
        agents = _branches(repo, resolve_base(repo.here, request.base).label)
    undecided = [agent for agent in agents if not agent.cli]
    if not clis or not undecided:
        return agents
    names = {cli.name: cli.display_name for cli in clis}
    whom = "the agents" if undecided[1:] else undecided[0].branch
    (cli,) = pick(f"CLI for {whom}", names | ({_EACH: ""} if undecided[1:] else {}))

    def choose(branch: str) -> str:
        return pick(f"CLI for {branch}", names)[0] if cli == _EACH else cli

    return [agent._replace(cli=agent.cli or choose(agent.branch)) for agent in agents]


def _branches(repo: Repo, base: str) -> list[Wanted]:
    offered, busy = choices.offered_branches(repo)

    def new(name: str) -> str:
        check_name(name)
        if name in busy:
            raise PawError(f"{name} is checked out, so no agent can have it")
        return f"new, from {base}"

    return [Wanted(name) for name in pick("Branches", dict.fromkeys(offered, ""), new)]
