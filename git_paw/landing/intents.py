"""Where two agents mean to edit the same thing."""

import itertools
import posixpath
from typing import Any

from git_paw.broker.messages import Intent
from git_paw.landing.overlap import folders_of

_MOST_REGIONS = 100  # With more, the whole file is meant.


def overlaps(intents: dict[str, Intent]) -> dict[tuple[str, str], list[str]]:
    """The shared paths of each two agent ids. A folder covers all that is in it."""
    claims = {name: _claims(intent) for name, intent in intents.items()}
    above = {name: folders_of(paths) | {"."} for name, paths in claims.items()}
    found = {}
    for one, other in itertools.combinations(claims, 2):
        mine, theirs = claims[one], claims[other]
        shared = {path for path in mine.keys() & theirs.keys() if _meet(mine[path], theirs[path])}
        shared |= (mine.keys() & above[other]) | (theirs.keys() & above[one])
        if shared:
            found[one, other] = sorted(shared)
    return found


def _claims(intent: Intent) -> dict[str, list[Any]]:
    """The regions of each path. None stands for all of it."""
    claims: dict[str, list[Any]] = {}
    for path, file in zip(intent.paths, intent.files, strict=True):
        regions = None if isinstance(file, str) else file.regions
        claims.setdefault(posixpath.normpath(path), []).extend(regions or [None])
    return {path: each if len(each) <= _MOST_REGIONS else [None] for path, each in claims.items()}


def _meet(mine: list[Any], theirs: list[Any]) -> bool:
    return not all(_apart(one, other) for one in mine for other in theirs)


def _apart(one: Any, other: Any) -> bool:
    """Only line ranges, or names of one kind, can be told apart."""
    match one, other:
        case (
            {"start_line": int(start), "end_line": int(end)},
            {"start_line": int(other_start), "end_line": int(other_end)},
        ):
            return end < other_start or other_end < start
        case {"name": str(name)}, {"name": str(other_name)}:
            return one.get("kind") == other.get("kind") and name != other_name
    return False
