"""Which values of a tracked config need the user's approval, and the approvals given."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from git_paw.config import Config, Table, user_folder
from git_paw.errors import PawError
from git_paw.files import exists, private_dir, read_optional, read_text, write_atomic
from git_paw.git.repo import Repo

Key = tuple[str, ...]

# Every other key needs approval, so a new one is guarded until it is listed here.
_HARMLESS: set[Key] = {
    *(("branch_prefix",), ("mouse",), ("worktree_placement",), ("layout", "panes_per_window")),
    *(("specs", "type"), ("broker", "enabled"), ("broker", "port")),
    *(("logging", "enabled"), ("supervisor", "dashboard"), ("worktree", "teardown_seconds")),
}


class Value(NamedTuple):
    key: Key
    text: str  # `KEY = VALUE`, whole and on one line.


def guarded(table: Table, own: Config) -> list[Value]:
    """What in `table` could run a command, widen permissions, or send or lose data."""
    usual = dict(_leaves(msgspec.to_builtins(own)))
    found = [
        _value(key, value)
        for key, value in _leaves(table)
        if not _is_harmless(key, value, usual.get(key))
    ]
    if gate := table.get("inference", {}).get("config"):
        found += _gate_values(Path(gate))
    return found


def without(table: Table, values: list[Value], above: Key = ()) -> Table:
    keys = {value.key for value in values}
    kept = {}
    for name, item in table.items():
        if isinstance(item, dict):
            # A table that is left empty goes too: `[clis.NAME]` alone makes NAME a CLI.
            if inner := without(item, values, (*above, name)):
                kept[name] = inner
        elif (*above, name) not in keys:
            kept[name] = item
    return kept


def approved(repo: Repo) -> set[str]:
    """The text of each value that was last approved here."""
    path = _approval(repo)
    return set(os.fsdecode((path and read_optional(path)) or b"").split("\n")) - {""}


def approve(repo: Repo, values: list[Value]) -> None:
    if _approval(repo) is None:
        write_atomic(private_dir(repo.state_dir) / "clone", os.urandom(16).hex().encode())
    path = _approval(repo)
    assert path is not None
    private_dir(path.parent)
    write_atomic(path, os.fsencode("".join(f"{value.text}\n" for value in values)))


def revoke(repo: Repo) -> None:
    if path := _approval(repo):
        path.unlink(missing_ok=True)


def _approval(repo: Repo) -> Path | None:
    """In the user's data folder, named by a mark that a new clone at the same path lacks."""
    mark = read_optional(repo.state_dir / "clone")
    if mark is None:
        return None
    return user_folder("data") / "trust" / hashlib.sha256(mark).hexdigest()


def _is_harmless(key: Key, value: Any, usual: Any) -> bool:
    match key:
        case ("presets", _) | ("presets", _, "branches"):
            return True
        case ("specs", "dir") if not re.search(r"^[/~]|\.\.", value):
            return True
        case ("worktree", "trash_days"):
            return bool(value >= usual)
        case ("supervisor", "agent_approval") if value == "manual":
            return True
        case ("supervisor", "enabled") if not value:
            return True
    return key in _HARMLESS or value == usual or (len(key) == 1 and value == {})


def _gate_values(path: Path) -> list[Value]:
    """Where the loopd config sends requests, and with which key."""
    try:
        server = tomllib.loads(read_text(path)).get("infer", {})
    except PawError, OSError, tomllib.TOMLDecodeError, RecursionError:
        changed = path.stat().st_ctime_ns if exists(path) else 0
        return [Value((), f"# the loopd config, which cannot be read (version {changed})")]
    found = [_value(key, value) for key, value in _leaves({"infer": server})]
    return [Value((), f"{value.text}  # in the loopd config") for value in found]


def _leaves(table: Table, above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, item in table.items():
        if isinstance(item, dict) and item:
            yield from _leaves(item, (*above, name))
        else:
            yield (*above, name), item


def _value(key: Key, value: Any) -> Value:
    # Escaped to ASCII, so that no character can hide another or pass for one.
    name = ".".join(
        part if re.fullmatch(r"[\w-]+", part, re.A) else json.dumps(part) for part in key
    )
    return Value(key, f"{name} = {json.dumps(value, default=str)}")
