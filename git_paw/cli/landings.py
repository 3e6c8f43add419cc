"""The words for what the merge queue did."""

import sys

import typer

from git_paw.cli import outcomes, render
from git_paw.cli.render import Line, Styled
from git_paw.config import Config
from git_paw.git.repo import Repo
from git_paw.landing import unattended
from git_paw.landing.queue import Landing
from git_paw.text import count, listing
lazy from git_paw.session.starting.start import Started


def see_through(repo: Repo, config: Config, started: Started, as_json: bool) -> None:
    """The rest of `start --unattended`."""
    render.show([*outcomes.started_lines(started), "To watch: git paw start"], sys.stderr)
    fates = unattended.run(repo, config, sys.stderr)
    landed = sum(fate.landed for fate in fates)
    lines: list[Line] = [Styled(f"{landed} of {count(len(fates), 'agent')} landed.", "bold")]
    for fate in fates:
        first, _, rest = (fate.reason or "").partition("\n")
        again = f" after {count(fate.hand_backs, 'hand-back')}" * bool(fate.hand_backs)
        words = (
            Styled(f"landed{again}", "green") if fate.landed else Styled(f"stuck: {first}", "red")
        )
        lines += [[f"{fate.branch}: ", words], *_indented(rest)]
    document = outcomes.started_document(started) | {"agents": fates}
    render.result(as_json, document, lines)
    if not fates or landed < len(fates):
        raise typer.Exit(1)


def landing_lines(landing: Landing) -> list[Line]:
    name = f"{landing.branch}: "
    if landing.ok:
        tested = "tested" if landing.tested else "untested"
        words = {
            "landed": f"landed on {landing.into} as {(landing.commit or '')[:7]}, {tested}",
            "ready": f"would merge cleanly into {landing.into}",
            "nothing": f"has nothing to merge into {landing.into}",
        }[landing.status]
        lines: list[Line] = [[name, Styled(words, "green" if landing.commit else None)]]
        if landing.uncommitted:
            lines += [Styled("  Left out, because it is uncommitted:", "yellow")]
            lines += _indented(listing(landing.uncommitted))
        return lines
    first, _, rest = (landing.error or "").partition("\n")
    lines = [[name, Styled(f"not merged: {first}", "red")], *_indented(rest)]
    if landing.status == "uncommitted":
        lines += _indented(listing(landing.uncommitted))
        lines += ["  Have it committed, or use --committed-only to merge without it."]
    elif landing.status == "blocked":  # A failed check's output is under its step already.
        lines += _indented(landing.remedy or "")
    lines += _indented(listing(landing.conflicts))
    return [*lines, *["  The agent has been told."] * landing.told]


def _indented(text: str) -> list[Line]:
    return [f"  {line}" for line in text.splitlines()]
