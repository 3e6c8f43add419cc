"""Writing config files: the template of `init`, and the user's list of CLIs."""

import fcntl
import os
import re
import shlex
import stat
import tomllib
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import dropwhile, takewhile
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from git_paw import config
from git_paw.agents import profiles
from git_paw.errors import PawError
from git_paw.files import exists, private_dir, read_text, write_atomic

TEMPLATE = Path(config.__file__).with_name("config.example.toml")


def write_template(path: Path) -> bool:
    """False if there is a file already."""
    if os.path.lexists(path):
        return False
    path.parent.mkdir(exist_ok=True)
    write_atomic(path, TEMPLATE.read_bytes(), mode=0o644)
    return True


def register_cli(name: str, command: str, display_name: str | None) -> Path:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise PawError(f"{name!r} cannot name a CLI", "Use letters, digits and . _ + -")
    if re.search("[\ud800-\udfff]", command + (display_name or "")):
        raise PawError("a config file holds only UTF-8 text", "Rename the program, or link to it.")
    try:
        words = profiles.split_command(name, command)
        found = profiles.require(name, config.Config(clis={name: config.Cli(words)}))
    except PawError as error:
        remedy = "Give a program on PATH or its path, in one quoted word with its arguments."
        raise PawError(error.cause, remedy) from None
    if os.sep in words[0] and not os.path.isabs(words[0]):  # It must work from any folder.
        command = shlex.join(found.command)
    values = {"command": command} | ({"display_name": display_name} if display_name else {})

    def change(text: str, clis: config.Table) -> str:
        document = tomlkit.parse(text)
        if name in clis:
            document["clis"][name].update(values)
        elif isinstance(document.get("clis"), InlineTable):
            document["clis"][name] = values
        else:
            # At the end: tomlkit could put the heading above keys that belong to no table.
            table = tomlkit.dumps({"clis": {name: values}})
            gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
            clis[name] = values
            return text + (gap + table).replace("\n", "\r\n" if "\r\n" in text else "\n")
        clis.setdefault(name, {}).update(values)
        return tomlkit.dumps(document)

    return _edit(change)


def unregister_cli(name: str) -> Path:
    def change(text: str, clis: config.Table) -> str:
        if clis.pop(name, None) is None:
            raise PawError(
                f"{config.user_path()} registers no CLI {name!r}",
                "`git paw list-clis` shows the names. Only those of add-cli can be removed.",
            )
        document = tomlkit.parse(text)
        del document["clis"][name]
        return _with_last_comments(text, tomlkit.dumps(document))

    return _edit(change)


def _with_last_comments(before: str, after: str) -> str:
    """tomlkit deletes with a table the comments below it, though they are about what follows."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    kept: list[str] = []
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        kept += new[first:last]
        if kind == "delete":
            below = list(takewhile(_is_no_setting, reversed(old[start:end])))
            kept += dropwhile(str.isspace, reversed(below))
    return "".join(kept)


def _is_no_setting(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _edit(change: Callable[[str, config.Table], str]) -> Path:
    """Edit the user's config. One that is a link, as in a dotfiles repo, stays one.

    `change` returns the new text, and brings the table of CLIs to what that text should say.
    """
    path = config.user_path().resolve()
    folder = os.open(private_dir(path.parent), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        config.read_layer(path)  # For its errors, which name the key.
        text = read_text(path)
        meant = _meaning(text)
        try:
            text = change(text, meant["clis"])
            faithful = _meaning(text) == meant
        except ValueError, TOMLKitError:
            faithful = False
        if not faithful:
            raise PawError(
                f"{path} cannot be edited without changing other settings",
                "It is left as it was. Edit the CLI's entry under [clis] by hand.",
            )
        mode = stat.S_IMODE(path.stat().st_mode) if exists(path) else 0o600
        write_atomic(path, text.encode(), mode=mode, durable=True)
    finally:
        os.close(folder)
    return config.user_path()


def _meaning(text: str) -> config.Table:
    return {"clis": {}} | tomllib.loads(text)
