"""Turning pending specs into the agents that a request asks for."""

import logging
import shlex
from typing import NamedTuple

from git_paw.agents import profiles
from git_paw.config import Config, SpecFormat
from git_paw.errors import PawError
from git_paw.git.repo import Repo
from git_paw.session.starting.plan import Wanted
from git_paw.session.state import record
from git_paw.specs import catalog
from git_paw.specs.spec import Spec
from git_paw.text import listing

log = logging.getLogger(__name__)


class Found(NamedTuple):
    agents: list[Wanted]
    uncommitted: list[str]
    place: str
    pending: bool = True


def several(
    repo: Repo, config: Config, names: list[str], asked: SpecFormat | None, cli: str | None
) -> Found:
    """Those named, or with no `names` all. One that has an agent already is left to it."""
    found = _find(repo, config, asked, names)
    session = record.load(repo)
    busy = {agent.branch for agent in session.roster} if session else set()
    specs = []
    for spec in found.select(names) if names else found.specs:
        if spec.branch in busy:
            log.info("%s has an agent already", spec.id)
        else:
            specs.append(spec)
    agents = [_wanted(spec, config, cli) for spec in specs]
    return Found(agents, found.uncommitted(specs), found.place, bool(found.specs))


def one(repo: Repo, config: Config, name: str, asked: SpecFormat | None, cli: str | None) -> Found:
    found = _find(repo, config, asked, [name])
    specs = found.select([name])
    if len(specs) > 1:
        raise PawError(
            f"{name} has work for {len(specs)} agents:\n{listing([spec.id for spec in specs])}",
            f"Name one of them, or add all: git paw start --specs {shlex.quote(name)}",
        )
    return Found([_wanted(specs[0], config, cli)], found.uncommitted(specs), found.place)


def cli_of(spec: Spec, config: Config) -> str | None:
    """A spec needs no approval, so it may choose among agent CLIs but not name any program."""
    allowed = {*profiles.KNOWN, *config.clis, config.default_cli, config.default_spec_cli}
    if spec.cli and spec.cli not in allowed:
        raise PawError(
            f"the spec {spec.id} asks for {spec.cli!r}, which is no known or registered CLI",
            "Choose one with --cli, or register it: git paw add-cli NAME COMMAND",
        )
    return spec.cli or config.default_spec_cli


def _find(
    repo: Repo, config: Config, asked: SpecFormat | None, names: list[str]
) -> catalog.Catalog:
    found = catalog.find(repo, config, asked, names)
    for doubt in found.shelf.doubts:
        log.warning("%s", doubt)
    return found


def _wanted(spec: Spec, config: Config, cli: str | None) -> Wanted:
    return Wanted(spec.branch, cli or cli_of(spec, config), spec.prompt)
