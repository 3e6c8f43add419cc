"""The root command, and the one place where an error becomes a message and an exit code."""

import importlib
import logging
import sys
from collections.abc import Iterator, Mapping
from typing import Annotated, Any
lazy import textwrap

import typer

from git_paw import __version__
from git_paw.cli import render, values
from git_paw.errors import PawError, UsageError

# The commands, as the help groups them. Each is a module of `commands`.
SECTIONS = {
    "Sessions": [
        "start",
        "add",
        "remove",
        "restore",
        "pause",
        "stop",
        "purge",
    ],
    "Watching and steering": [
        "status",
        "dashboard",
        "send",
        "peek",
        "wait",
        "replay",
        "diff",
        "path",
    ],
    "Landing work": [
        "conflicts",
        "merge",
        "prune",
    ],
    "For agents": [
        "report",
        "intent",
        "tell",
        "ask",
        "inbox",
        "mcp",
    ],
    "Setting up": [
        "doctor",
        "init",
        "trust",
        "list-clis",
        "add-cli",
        "remove-cli",
        "hook",
        "shell",
        "completions",
    ],
}
HIDDEN = ["selftest"]
_ROOT_FLAGS = ("-h", "--help", "-V", "--version")


class _Commands(Mapping[str, Any]):
    """Imports a command only when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        if name not in HIDDEN and name not in iter(self):
            raise KeyError(name)
        module = importlib.import_module(f"git_paw.cli.commands.{name.replace('-', '_')}")
        command = typer.main.get_command(module.app)
        command.name, command.hidden = name, name in HIDDEN
        return command

    def __iter__(self) -> Iterator[str]:
        return (*names for names in SECTIONS.values())

    def __len__(self) -> int:
        return sum(map(len, SECTIONS.values()))


class _Root(values.Group):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(64)) for name in names
            ]
            with formatter.section(title):
                formatter.write_dl(rows or [("", "")])


app = typer.Typer(
    cls=_Root,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"git-paw {__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool,
        typer.Option(
            "-V", "--version", callback=_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Run AI coding CLIs side by side, each in its own git worktree and tmux pane.

    With no command it runs `start`. `git paw COMMAND -h` explains a command.
    """


def run(arguments: list[str]) -> int:
    render.set_up(logging.getLogger("git_paw"))
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _ROOT_FLAGS):
        arguments = ["start", *arguments]
    try:
        command = typer.main.get_command(app)
        return int(command.main(arguments, prog_name="git paw", standalone_mode=False) or 0)
    except SystemExit as end:
        return int(end.code or 0)
    except typer.Abort:
        render.error("cancelled, because the input ended")
        return 1
    except typer.TyperException as error:
        _misused(error)
        return 2
    except PawError as error:
        render.error(error.cause, error.remedy)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        render.error(f"{where}{error.strerror or error}", "Mend that, then run the command again.")
        return 1
    finally:
        sys.stderr.flush()


def _misused(error: Any) -> None:
    """The parser's complaint, in the shape of every other error."""
    said = " ".join(error.format_message().split()).removesuffix(".")
    lines = textwrap.wrap(said[:1].lower() + said[1:], 80 - len("error: "), break_on_hyphens=False)
    command = error.ctx.command_path if error.ctx else "git paw"
    render.error("\n  ".join(lines), f"To see what it takes: {command} -h")
