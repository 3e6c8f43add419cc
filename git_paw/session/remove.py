"""`remove`: one agent leaves the session."""

from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git.repo import Repo
from git_paw.git.unsaved import unsaved
from git_paw.session import preparing
from git_paw.session.reconcile import Opened, editing, required
from git_paw.session.removal import disposal, guard, halting
from git_paw.session.removal.disposal import Outcome
from git_paw.session.state.live import look, note_panes
from git_paw.session.state.record import Agent
from git_paw.text import listing


def remove(
    repo: Repo, config: Config, name: str, *, force: bool = False, keep_worktree: bool = False
) -> Outcome:
    with editing(repo) as found:
        opened = required(found)
        agent = opened.session.find(name)
        if not keep_worktree:
            guard.removable(repo, agent)
            if not force:
                _refuse_unsaved(agent)
        return remove_agents(repo, config, opened, [agent], keep_worktrees=keep_worktree)[0]


def remove_agents(
    repo: Repo, config: Config, opened: Opened, agents: list[Agent], *, keep_worktrees: bool = False
) -> list[Outcome]:
    """Halt and remove these, under the caller's lock."""
    session, live = opened
    ids = [agent.id for agent in agents]
    closing = {live.panes[name].id for name in ids if name in live.panes}
    staying = [
        pane
        for pane in live.listing
        if pane.id not in closing
        and (pane.session_id == live.session_id or pane.owner == session.uid)
    ]
    if live.running and not staying:
        halting.halt_session(repo, session, live)  # tmux ends a session with its last pane.
    else:
        halting.halt_agents(repo, session, live, ids)
        if closing:
            note_panes(session, look(session))
    if not keep_worktrees:
        preparing.teardown_agents(repo, config, agents)
    days = config.worktree.trash_days
    return disposal.dispose(repo, session, agents, days=days, keep=ids if keep_worktrees else ())


def _refuse_unsaved(agent: Agent) -> None:
    if exists(agent.worktree) and (work := unsaved(agent.worktree).work):
        raise PawError(
            f"{agent.branch} has uncommitted work:\n{listing(work, 20)}",
            "Commit it, or use --force to trash it, or --keep-worktree to leave it.",
        )
