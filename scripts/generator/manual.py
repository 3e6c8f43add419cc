"""The man pages."""

import re

from generator import NOTICE
from generator.model import Command, Parameter
from generator.reference import sections
from git_paw import __version__

EXIT_STATUS = {
    "0": "Success, or nothing to do.",
    "1": "Failure.",
    "2": "The arguments are wrong.",
    "130": "Interrupted.",
}
PAW_EXAMPLES = {
    "git paw start --branches feat/api,feat/ui --cli claude": "Start two agents, and attach.",
    "git paw status": "See which of them needs you.",
    "git paw purge": "End the session. Unsaved work goes to the trash.",
}
PAW_FILES = {
    ".git-paw/config.toml": "The repository's settings. `git paw init` writes a commented one.",
    "~/.config/git-paw/config.toml": "Your own settings, which the repository's override key by "
    "key. On macOS the folder is ~/Library/Application Support/git-paw.",
    ".git/git-paw/": "The session's record, its messages and the trash.",
}
LOOPD_EXAMPLES = {
    "loopd init --url http://127.0.0.1:8080 --output loopd.toml": "Pin what the server reports.",
    "loopd run --config loopd.toml -- opencode": "Start an agent only if the server passes.",
}


def files(paw: Command, loopd: Command) -> dict[str, str]:
    return {
        "completions/man/git-paw.1": _page(
            paw, {"EXAMPLES": PAW_EXAMPLES, "FILES": PAW_FILES}, ["git", "git-worktree", "tmux"]
        ),
        "completions/man/loopd.1": _page(loopd, {"EXAMPLES": LOOPD_EXAMPLES}, ["git-paw"]),
    }


def _page(program: Command, lists: dict[str, dict[str, str]], related: list[str]) -> str:
    name, summary = program.words[0], program.summary.removesuffix(".")
    lines = [
        f'.\\" {NOTICE}',
        f'.TH {name.upper()} 1 "" "git-paw {__version__}" "git-paw manual"',
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"{_text(name)} \- {_text(summary[0].lower() + summary[1:])}",
        ".SH SYNOPSIS",
        rf"\fB{program.title}\fR {_text(program.usage)}",
        ".SH DESCRIPTION",
        *_paragraphs(program.paragraphs),
        ".SH OPTIONS",
        *_parameters(program.parameters),
        *_items({"-h": "Print a short help. Every command takes it."}),
    ]
    for title, commands in sections(program).items():
        lines.append(f".SH {title.upper()}")
        for command in commands:
            usage = f"{command.title} {command.usage}".strip()
            lines.append(f'.SS "{_text(usage)}"')
            lines += _paragraphs(command.paragraphs) + _parameters(command.parameters)
    for title, items in {**lists, "EXIT STATUS": EXIT_STATUS}.items():
        lines += [f".SH {title}", *_items(items)]
    lines += [".SH SEE ALSO", ", ".join(rf"\fB{_text(page)}\fR(1)" for page in related)]
    return "\n".join(lines) + "\n"


def _paragraphs(paragraphs: list[str]) -> list[str]:
    return ["\n.PP\n".join(map(_text, paragraphs))]


def _parameters(parameters: list[Parameter]) -> list[str]:
    lines = []
    for each in parameters:
        label = [", ".join(rf"\fB{_text(flag)}\fR" for flag in each.flags)]
        label += [rf"\fI{_text(each.value)}\fR"] * bool(each.value)
        lines += [".TP", " ".join(label).strip(), _text(each.explanation)]
    return lines


def _items(items: dict[str, str]) -> list[str]:
    return [f".TP\n\\fB{_text(name)}\\fR\n{_text(text)}" for name, text in items.items()]


def _text(text: str) -> str:
    """As roff, such that what is copied from the page can be typed."""
    special = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}
    text = "".join(
        special.get(char) or (char if char.isascii() else rf"\[u{ord(char):04X}]") for char in text
    )
    return re.sub(r"^\.", r"\\&.", re.sub("`([^`]+)`", r"\\fB\1\\fR", text))
