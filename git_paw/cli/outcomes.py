"""The words for what launching and removing did."""

import shlex
import time
from typing import Any

from git_paw.cli import render
from git_paw.cli.render import Line, Styled
from git_paw.git.branches import short
from git_paw.text import count, listing
lazy from git_paw.session.removal.disposal import Outcome
lazy from git_paw.session.starting.plan import Addition, Plan
lazy from git_paw.session.starting.start import Started


def started_document(started: Started, *, dry_run: bool = False) -> dict[str, Any]:
    session = started.session
    new = {addition.agent.id for addition in started.plan.additions}
    agents = [
        {
            "branch": agent.branch,
            "agent_id": agent.id,
            "cli": agent.cli,
            "worktree_path": agent.path,
            "pane_id": agent.pane_id,
            "new": agent.id in new,
            "launched": agent.id in started.launched,
        }
        for agent in session.agents
    ]
    return {"session": session.name, "dry_run": dry_run, "worktrees": agents}


def started_lines(started: Started, *, dry_run: bool = False) -> list[Line]:
    session = started.session
    origins = {each.agent.id: _origin(each, started.plan) for each in started.plan.additions}
    rows = [
        [f"  {agent.branch}", agent.cli, render.near(agent.path), origins.get(agent.id, "")]
        for agent in session.agents
        if agent.id in started.launched
    ]
    if session.supervisor_cli and "supervisor" in started.launched:
        rows.insert(0, ["  supervisor", session.supervisor_cli, render.near(session.root), ""])
    if not rows:
        return [f"{session.name} is running, with {count(len(session.agents), 'agent')}"]
    verb = "Would launch" if dry_run else "Launched"
    return [f"{verb} in {session.name}:", *render.table([], rows)]


def removed_lines(outcome: Outcome) -> list[Line]:
    lines: list[Line] = [f"Removed {outcome.branch}"]
    if outcome.left_because:
        return [
            *lines,
            f"  Its worktree {render.near(outcome.worktree_path)} {outcome.left_because}.",
        ]
    if outcome.trashed and outcome.expires_at:
        days = round((outcome.expires_at - time.time()) / 86400)
        until = time.strftime("%Y-%m-%d", time.localtime(outcome.expires_at))
        lines.append(
            Styled(f"  Kept in the trash for {count(days, 'day')}, until {until}:", "yellow")
        )
        lines += [f"  {line}" for line in listing(outcome.trashed).splitlines()]
        lines.append(f"  To get it back: git paw restore {shlex.quote(outcome.branch)}")
    if outcome.branch_deleted:
        lines.append("  Its branch held nothing unmerged, and is deleted.")
    elif outcome.branch_missing:
        lines.append("  Its branch was renamed or deleted earlier.")
    else:
        why = ": it has unmerged commits" if outcome.unmerged else ""
        lines.append(f"  The branch {outcome.branch} is kept{why}.")
    return lines


def _origin(addition: Addition, plan: Plan) -> str:
    if addition.source.upstream:
        return f"from {short(addition.source.upstream)}"
    if addition.source.exists or plan.base is None:
        return "existing worktree" if addition.adopted else "existing branch"
    return f"new from {plan.base.label}"
