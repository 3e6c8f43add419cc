"""The shells' files. One sh program decides what to offer, and each shell's file embeds it."""

import re
import textwrap
from pathlib import Path

from generator import NOTICE
from generator.model import Command, Parameter
from git_paw.agents.profiles import KNOWN
from git_paw.session.talking import waiting

TEMPLATES = Path(__file__).with_name("templates")

# A metavar chooses the live values. The kinds are those of the engine's `candidates`.
KINDS = {
    "AGENT": "agent",
    "BRANCH": "branch",
    "BRANCHES": "branches",
    "REF": "ref",
    "CLI": "cli",
    "PRESET": "preset",
    "FILE": "file",
    "PATH": "file",
    "COMMAND": "program",
    "STATE": f"one-of:{','.join(waiting.CHOICES)}",
}
BY_COMMAND = {
    ("restore", "BRANCH"): "trash",
    ("remove-cli", "CLI"): "registered",
    ("tell", "AGENT"): "reader",
    **{(name, "AGENT"): "pane" for name in ("peek", "send", "wait", "replay")},
}


def files(paw: Command, loopd: Command) -> dict[str, str]:
    engine = _fill(_shared("engine.sh"), TABLE=_table(paw, loopd), CLIS=" ".join(KNOWN))
    made = {}
    for template in sorted(TEMPLATES.glob("*/*")):
        if template.parent.name == "shared":
            continue
        quote = _fish_quoted if template.suffix == ".fish" else _quoted
        prompt = quote(f"\n{textwrap.indent(_shared('prompt.sh'), ' ' * 8)}\n    ")
        indent = " " * 8 * (template.name == "_git-paw")
        made[f"completions/{template.relative_to(TEMPLATES)}"] = _fill(
            template.read_text(),
            NOTICE=NOTICE,
            ENGINE=quote(f"\n{engine}\n"),
            PROMPT=prompt,
            INIT=_fill(_shared("init.sh"), PROMPT=prompt),
            WRAPPER=textwrap.indent(_shared("wrapper.zsh"), indent),
            UNDER_GIT=_shared("under-git.fish"),
        )
    return made


def _flag_help(parameter: Parameter, flag: str) -> str:
    denied = flag.replace("--no-", "--", 1)
    if denied != flag and denied in parameter.flags:
        return f"Turn {denied} off"
    return _brief(parameter.help)


def _table(paw: Command, loopd: Command) -> str:
    (start,) = (command for command in paw.commands if command.words[-1] == "start")
    cases = []
    for command in (*paw.walk(), *loopd.walk()):
        # With no command, git paw runs `start`.
        flags = command.flags + (start.flags if command is paw else [])
        rows = [
            f"{flag} {_kind(command, each)} {_flag_help(each, flag)}"
            for each in flags
            for flag in each.flags
        ]
        kinds = {False: "", True: ""}
        for each in command.arguments:
            kinds[each.repeats] += f"{_kind(command, each)} "
        values = {
            "commands": "".join(f"\n{c.words[-1]} {_brief(c.summary)}" for c in command.commands),
            "flags": "".join(f"\n{row}" for row in [*rows, "-h - Show help", "--help - Show help"]),
            "arguments": kinds[False],
            "rest": kinds[True].strip(),
        }
        lines = [f'{name}="{_escaped(value)}"' for name, value in values.items() if value]
        if command is paw:
            lines.append('[ "$program" = paw ] && commands="$commands${nl}cd Enter a worktree"')
        cases.append((" ".join(command.words), lines))
    cases.append(("git-paw cd", ['arguments="agent "']))
    return "\n".join(
        f'        "{name}")\n' + "".join(f"{'':12}{line}\n" for line in lines) + f"{'':12};;"
        for name, lines in cases
    )


def _kind(command: Command, parameter: Parameter) -> str:
    if parameter.choices:
        return f"one-of:{','.join(parameter.choices)}"
    if not parameter.value:
        return "-"
    key = (command.words[-1], parameter.value)
    return BY_COMMAND.get(key) or KINDS.get(parameter.value, "text")


def _brief(text: str) -> str:
    """The first sentence."""
    return re.split(r"\.(?: |$)", text)[0].replace("`", "")


def _shared(name: str) -> str:
    return (TEMPLATES / "shared" / name).read_text().rstrip("\n")


def _fill(template: str, **values: str) -> str:
    return re.sub("@([A-Z_]+)@", lambda found: values[found[1]], template)


def _escaped(text: str) -> str:
    return re.sub(r'([\\"$`])', r"\\\1", text)


def _quoted(text: str) -> str:
    return "'" + text.replace("'", r"'\''") + "'"


def _fish_quoted(text: str) -> str:
    return "'" + re.sub(r"([\\'])", r"\\\1", text) + "'"
