"""What the commands share: how one is declared, common parameters, and asking."""

import re
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperArgument

from git_paw.cli import values
from git_paw.config import SpecFormat
from git_paw.errors import PawError
from git_paw.shell.shipped import Shell

# Completion goes by metavar: AGENT, BRANCH, BRANCHES, REF, CLI, PRESET and FILE get live values.
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
AgentName = Annotated[str, typer.Argument(metavar="AGENT", help="A branch name or an agent id.")]
CliName = Annotated[
    str | None,
    typer.Option("--cli", metavar="CLI", help="The agent CLI: a known name or any program."),
]
BaseRef = Annotated[
    str | None,
    typer.Option("--base", metavar="REF", help="Where new branches start. Default: HEAD."),
]
Prompt = Annotated[
    str | None, typer.Option("--prompt", metavar="TEXT", help="The first task, for each new agent.")
]
PromptFile = Annotated[
    str | None,
    typer.Option("--prompt-file", metavar="FILE", help="Read that task from a file; - is stdin."),
]
ShellName = Annotated[Shell, typer.Argument(metavar="SHELL", help="bash, zsh or fish.")]
SpecsFormat = Annotated[
    SpecFormat | None,
    typer.Option("--specs-format", help="The specs' format, if there are several."),
]
ForceSpecs = Annotated[
    bool, typer.Option("--force", help="Skip the warning about uncommitted specs.")
]


class _Command(values.Command):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):  # Its help would name a Python type.
                parameter.display_type_rich = lambda ctx: None  # type: ignore[method-assign]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """typer puts braces around a required argument, which reads as a set of choices."""
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]


class _App(typer.Typer):
    def command(self, name: str | None = None, **settings: Any) -> Any:
        return super().command(name, cls=_Command, **settings)


def command() -> typer.Typer:
    return _App(cls=values.Group, add_completion=False, rich_markup_mode=None)


def on_terminal() -> bool:
    """Whether somebody is there to answer."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> None:
    """Go on only after a yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise PawError("cancelled; nothing was changed")
