"""The branch on which an agent's work is to land."""

from git_paw.git import branches
from git_paw.git.branches import HEADS, Base
from git_paw.git.repo import Repo
from git_paw.session.state.record import Agent


def bases_of(repo: Repo, agents: list[Agent]) -> dict[str, Base]:
    """Each agent's base as it is now, by id. `origin/main` stands for `main`, if that exists.

    An agent that began at a tag, or whose base is gone, gets its first commit and no ref.
    """
    choices = {agent.id: candidates(agent) for agent in agents}
    wanted = {*refs for refs in choices.values()}
    tips = branches.tips(repo, *wanted) if wanted else {}
    return {
        agent.id: next(
            (Base(tips[ref], ref) for ref in choices[agent.id] if ref in tips),
            Base(agent.base_commit, None),
        )
        for agent in agents
    }


def candidates(agent: Agent) -> list[str]:
    ref = agent.base_ref
    if ref is None:
        return []
    refs = [ref] if ref.startswith(HEADS) else [HEADS + ref.split("/", 3)[-1], ref]
    return [each for each in refs if each != HEADS + agent.branch]
