"""docs/commands.md: every command and flag."""

import re

from generator import NOTICE
from generator.model import Command
from git_paw.cli.app import SECTIONS

INTRODUCTION = """\
Every command takes `-h`. Results go to stdout, progress and errors to stderr, and nothing
prompts without a terminal. The exit code is 0 for success or nothing to do, 1 for a failure,
2 for wrong arguments and 130 when interrupted. With no command, `git paw` runs `start`."""


def sections(program: Command) -> dict[str, list[Command]]:
    """The commands that can be run, as the help groups them."""
    if program.words != ["git-paw"]:
        return {"Commands": program.leaves()}
    return {
        title: [command for command in program.leaves() if command.words[1] in names]
        for title, names in SECTIONS.items()
        if names
    }


def files(paw: Command, loopd: Command) -> dict[str, str]:
    groups = {**sections(paw), "loopd": loopd.leaves()}
    index = [[title, ", ".join(map(_link, commands))] for title, commands in groups.items()]
    blocks = [f"<!-- {NOTICE} -->\n# Commands", INTRODUCTION, table(["For", "Commands"], index)]
    for title, commands in groups.items():
        blocks.append(f"## {title}")
        for command in commands:
            usage = f"{command.title} {command.usage}".strip()
            blocks += [f"### {command.title}", f"```\n{usage}\n```"]
            blocks += map(prose, command.paragraphs)
            if rows := [[f"`{p.label}`", prose(p.explanation)] for p in command.parameters]:
                blocks.append(table(["Parameter", "Meaning"], rows))
    return {"docs/commands.md": "\n\n".join(blocks) + "\n"}


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def prose(text: str) -> str:
    """Help text as Markdown: flags become code, and nothing else becomes markup."""
    pattern = r"`[^`]*`|(?<![\w-])(--[a-z][a-z-]*)|([*<])"
    return re.sub(pattern, lambda m: f"`{m[1]}`" if m[1] else "\\" * bool(m[2]) + m[0], text)


def _link(command: Command) -> str:
    return f"[{' '.join(command.words[1:])}](#{command.title.replace(' ', '-')})"
