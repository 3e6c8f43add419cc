"""The two typer apps as plain data. Hidden commands and flags are left out."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

import typer

from git_paw.cli.app import app as paw_app
from loopd_check.cli import app as loopd_app


@dataclass
class Parameter:
    flags: list[str]  # Empty for an argument.
    value: str  # The bare metavar. Empty for a flag that takes no value.
    choices: list[str]
    help: str
    default: str
    required: bool
    repeats: bool

    @property
    def label(self) -> str:
        return " ".join(filter(None, [", ".join(self.flags), self.value]))

    @property
    def explanation(self) -> str:
        choices = f"One of: {', '.join(self.choices)}." if self.choices else ""
        if all(choice in self.help for choice in self.choices):
            choices = ""
        default = f"Default: {self.default}." if self.default else ""
        return " ".join(filter(None, [self.help, choices, default]))


@dataclass
class Command:
    words: list[str]
    paragraphs: list[str]
    parameters: list[Parameter]
    commands: list[Command]
    dashes: bool  # Whether `--` parts its flags from its arguments.

    @property
    def title(self) -> str:
        return " ".join(self.words).replace("git-paw", "git paw")

    @property
    def summary(self) -> str:
        return self.paragraphs[0]

    @property
    def flags(self) -> list[Parameter]:
        return [each for each in self.parameters if each.flags]

    @property
    def arguments(self) -> list[Parameter]:
        return [each for each in self.parameters if not each.flags]

    @property
    def usage(self) -> str:
        """What follows the title in a usage line."""
        words = [each.label for each in self.flags if each.required]
        words += ["[OPTIONS]"] * any(not each.required for each in self.flags)
        words += ["--"] * self.dashes + ["COMMAND"] * bool(self.commands)
        for each in self.arguments:
            word = each.value + "..." * each.repeats
            words.append(word if each.required else f"[{word}]")
        return " ".join(words)

    def walk(self) -> Iterator[Command]:
        yield self
        for command in self.commands:
            yield from command.walk()

    def leaves(self) -> list[Command]:
        return [command for command in self.walk() if not command.commands]


def programs() -> tuple[Command, Command]:
    paw, loopd = map(typer.main.get_command, (paw_app, loopd_app))
    return _command(["git-paw"], paw), _command(["loopd"], loopd)


def _command(words: list[str], source: Any) -> Command:
    children = getattr(source, "commands", {})
    text = inspect.cleandoc(source.help).replace("\b\n", "")
    return Command(
        words,
        [" ".join(paragraph.split()) for paragraph in text.split("\n\n")],
        [_parameter(each) for each in source.params if not each.hidden],
        [_command([*words, name], child) for name, child in children.items() if not child.hidden],
        (source.options_metavar or "").endswith("--"),
    )


def _parameter(source: Any) -> Parameter:
    is_option = source.param_type_name == "option"
    bare = is_option and (source.is_flag or source.count)
    default = None if bare or not source.show_default else source.default
    metavar = source.metavar or source.name.rpartition("_")[2].upper()
    return Parameter(
        flags=[*source.opts, *source.secondary_opts] if is_option else [],
        value="" if bare else metavar,
        choices=[_text(choice) for choice in source.type_descriptor.choices or ()],
        help=" ".join((source.help or "").split()),
        default="" if default in (None, [], ()) else _text(default),
        required=source.required,
        repeats=source.multiple or source.nargs == -1,
    )


def _text(value: object) -> str:
    return str(value.value if isinstance(value, Enum) else value)
