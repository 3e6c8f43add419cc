"""config.toml: the user's file, with the repo's laid over it key by key."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin
lazy import difflib
lazy import unicodedata

import msgspec
from msgspec import Meta, Struct, field
lazy import platformdirs

from git_paw.errors import PawError
from git_paw.files import read_text

Table = dict[str, Any]
# No argument or variable can hold a NUL.
Text = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
Name = Annotated[str, Meta(pattern=r"^[^\x00]*$", min_length=1)]
SpecFormat = Literal["markdown", "openspec", "speckit", "superpowers"]
Approval = Literal["manual", "auto", "full-auto"]
HookCheck = Literal["selftest", "doctor", "inference", "tests"]


class Cli(Struct):
    command: Name | list[Text] | None = None
    display_name: str | None = None
    like: Name | None = None
    env: dict[Annotated[str, Meta(pattern=r"^[^=\x00]+$")], Text] = {}
    prompt_args: list[Text] | None = None
    resume_args: list[Text] | None = None
    submit_delay_ms: Annotated[int, Meta(ge=0, le=60_000)] | None = None


class Preset(Struct):
    branches: list[Name] = []
    cli: Name | None = None


class Worktree(Struct):
    copy: list[Name] = []
    setup: list[Name] = []
    teardown: list[Name] = []
    teardown_seconds: Annotated[int, Meta(ge=1, le=86_400)] = 120
    trash_days: Annotated[int, Meta(ge=0, le=36_500)] = 14


class Layout(Struct):
    panes_per_window: Annotated[int, Meta(ge=1, le=32)] = 4


class Broker(Struct):
    enabled: bool = True
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    bind: Name = "127.0.0.1"


class Supervisor(Struct):
    enabled: bool = False
    dashboard: bool = True
    cli: Name | None = None
    agent_approval: Approval | None = None
    fmt_check_command: Name | None = None
    lint_command: Name | None = None
    build_command: Name | None = None
    test_command: Name | None = None
    timeout_seconds: Annotated[int, Meta(ge=1, le=604_800)] = 3600
    patience_seconds: Annotated[int, Meta(ge=1, le=604_800)] = 30

    def commands(self) -> dict[str, str]:
        """The configured checks by step name, in the order in which they run."""
        steps = {
            "fmt": self.fmt_check_command,
            "lint": self.lint_command,
            "build": self.build_command,
            "test": self.test_command,
        }
        return {step: command for step, command in steps.items() if command}


class Specs(Struct):
    type: SpecFormat | None = None
    dir: Name | None = None


class Logging(Struct):
    enabled: bool = False


class Hook(Struct):
    checks: list[HookCheck] = field(default_factory=lambda: ["selftest"])


class Inference(Struct):
    config: Name | None = None


class Config(Struct):
    default_cli: Name | None = None
    default_spec_cli: Name | None = None
    branch_prefix: Text = "spec/"
    mouse: bool = True
    worktree_placement: Literal["sibling", "child"] = "sibling"
    clis: dict[str, Cli] = {}
    presets: dict[str, Preset] = {}
    worktree: Worktree = field(default_factory=Worktree)
    layout: Layout = field(default_factory=Layout)
    broker: Broker = field(default_factory=Broker)
    supervisor: Supervisor = field(default_factory=Supervisor)
    specs: Specs = field(default_factory=Specs)
    logging: Logging = field(default_factory=Logging)
    hook: Hook = field(default_factory=Hook)
    inference: Inference = field(default_factory=Inference)


class Layer(Struct):
    """One file: its valid, known keys, and a warning for each unknown one."""

    path: Path
    table: Table
    warnings: list[str]


def user_folder(kind: Literal["config", "data"]) -> Path:
    find = platformdirs.user_config_path if kind == "config" else platformdirs.user_data_path
    try:
        return find("git-paw")
    except RuntimeError:
        raise PawError("this user has no home folder", "Set HOME to one.") from None


def user_path() -> Path:
    return user_folder("config") / "config.toml"


def repo_path(root: Path) -> Path:
    return root / ".git-paw" / "config.toml"


def read_layer(path: Path) -> Layer:
    text = read_text(path)
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PawError(f"{path} is not valid TOML: {error}", _remedy(error)) from None
    layer = Layer(path, table, [])
    _check(layer, table, Config, "")
    return layer


def combine(*tables: Table) -> Config:
    merged: Table = {}
    for table in tables:
        merged = _overlay(merged, table)
    return msgspec.convert(merged, Config)


def _remedy(error: Exception) -> str:
    """Name the character at fault if it only looks right, as in text pasted from a web page."""
    if isinstance(error, tomllib.TOMLDecodeError):
        character = error.doc[error.pos :][:1]
        if not character.isascii():
            name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
            return f"Retype that line: it has {name} there."
    return "Correct that line."


def _overlay(under: Table, over: Table) -> Table:
    return under | {
        key: _overlay(under.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in over.items()
    }


def _check(layer: Layer, value: Any, kind: Any, key: str) -> None:
    """Validate key by key, so that a message can name the key in full."""
    if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Struct):
        known = kind.__annotations__
        for name in list(value):
            if name in known:
                _check(layer, value[name], known[name], f"{key}{name}.")
            else:
                del value[name]
                layer.warnings.append(
                    f"{layer.path}: unknown key `{key}{name}`; "
                    f"the nearest is `{_nearest(key, name, known)}`"
                )
    elif isinstance(value, dict) and kind in (dict[str, Cli], dict[str, Preset]):
        for name, item in value.items():
            _check(layer, item, get_args(kind)[1], f"{key}{name}.")
    else:
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            problem = re.sub(r" \| null| matching regex .*| - at .*", "", str(error))
            choices = ", ".join(_choices(kind))
            raise PawError(
                f"{layer.path}: `{key[:-1]}` has a wrong value",
                f"Use one of: {choices}." if choices else f"{problem}. Correct or remove it.",
            ) from None


def _nearest(prefix: str, name: str, known: Table) -> str:
    # A right key under the wrong heading is the most common slip in TOML.
    if name in Config.__annotations__:
        return name
    for table, kind in Config.__annotations__.items():
        if name in getattr(kind, "__struct_fields__", ()):
            return f"{table}.{name}"
    return prefix + difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)[0]


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [*_choices(part) for part in get_args(kind)]
