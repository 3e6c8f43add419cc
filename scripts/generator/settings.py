"""docs/configuration.md: types and defaults from config.py, words from the example file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
from msgspec import inspect as types

from generator import NOTICE
from generator.reference import prose, table
from git_paw.config import Config
from git_paw.configuring.config_files import TEMPLATE

INTRODUCTION = """\
git-paw works without a config. It reads two TOML files, and lays the second over the first
key by key:

1. Your own: `~/.config/git-paw/config.toml`, on macOS under `~/Library/Application Support`.
2. The repository's: `.git-paw/config.toml` in the main checkout. If git tracks it, its commands
   run only once you have approved them with `git paw trust`.

`git paw init` writes the second, with every key as a comment. An unknown key is a warning that
names the nearest known one. A wrong type or value is an error that names the file and the key."""


@dataclass
class Section:
    """A table of the example file."""

    comment: str = ""
    lines: list[str] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)


def files() -> dict[str, str]:
    example = _example()
    blocks = [f"<!-- {NOTICE} -->\n# Configuration", INTRODUCTION]
    for title, fields in _tables():
        section = example[title.partition(".")[0]]
        if missing := {each.name for each in fields} - set(section.meanings):
            raise SystemExit(f"{TEMPLATE} lacks {', '.join(sorted(missing))} under [{title}]")
        rows = [
            [f"`{each.name}`", _type(each.type), _default(each), prose(section.meanings[each.name])]
            for each in fields
        ]
        blocks += [
            f"## `[{title}]`" if title else "## Top level",
            prose(section.comment),
            table(["Key", "Value", "Default", "Meaning"], rows),
            "\n".join(["```toml", *section.lines, "```"]),
        ]
    return {"docs/configuration.md": "\n\n".join(filter(None, blocks)) + "\n"}


def _tables() -> Iterator[tuple[str, list[types.Field]]]:
    top, tables = [], []
    for each in types.type_info(Config).fields:
        if isinstance(each.type, types.StructType):
            tables.append((each.name, list(each.type.fields)))
        elif isinstance(each.type, types.DictType):
            tables.append((f"{each.name}.NAME", list(each.type.value_type.fields)))
        else:
            top.append(each)
    yield from [("", top), *tables]


def _example() -> dict[str, Section]:
    """A comment explains the table or the key that follows it."""
    sections = {"": (section := Section())}
    comment = ""
    for line in TEMPLATE.read_text().splitlines():
        if not line or line.startswith("# "):
            comment = line and f"{comment} {line[2:]}".strip()
            continue
        comment = re.sub(r" \(examples?\)", "", comment)
        if heading := re.match(r"#\[(\w+)", line):
            section = sections[heading[1]] = Section(comment)
        else:
            section.meanings[line[1:].partition(" ")[0]] = comment
        section.lines.append(line[1:])
        comment = ""
    return sections


def _type(kind: types.Type) -> str:
    match kind:
        case types.UnionType(types=parts):
            return " or ".join(_type(p) for p in parts if not isinstance(p, types.NoneType))
        case types.LiteralType(values=values):
            return ", ".join(f"`{value}`" for value in values)
        case types.ListType(item_type=types.StrType()):
            return "list of strings"
        case types.ListType(item_type=item):
            return f"list of {_type(item)}"
        case types.IntType(ge=low, le=high) if high is not None:
            return f"{low} to {high}"
    names = {types.StrType: "string", types.BoolType: "boolean", types.DictType: "table"}
    return names.get(type(kind), "number")


def _default(each: types.Field) -> str:
    value = (
        each.default_factory() if each.default_factory is not msgspec.NODEFAULT else each.default
    )
    return "" if value in (None, [], {}) else f"`{json.dumps(value)}`"
