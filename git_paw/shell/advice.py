"""The lines that an rc file still needs. Each shell is asked what it loads."""

import os
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

from git_paw import process
from git_paw.files import exists, read_optional
from git_paw.shell import placing
from git_paw.shell.shipped import COMPLETIONS, Shell

_LOADED = "git-paw-is-loaded"
_QUESTIONS: dict[Shell, tuple[str, str]] = {
    "bash": ("-ic", "declare -F _completion_loader || declare -F _git_paw"),
    "zsh": ("-ic", "(( $+functions[_git-paw] ))"),
    "fish": ("-c", "functions -q __git_paw_under_git"),
}
_BASH_COMPLETION = (
    "/usr/share/bash-completion/bash_completion",
    "/opt/homebrew/share/bash-completion/bash_completion",
    "/usr/local/share/bash-completion/bash_completion",
)


class RcLine(NamedTuple):
    file: Path
    line: str


def needed() -> list[RcLine]:
    login = Path(os.environ.get("SHELL", "")).name
    rc_files = _rc_files()
    used = [
        shell
        for shell, rc_file in rc_files.items()
        if shutil.which(shell) and (shell == login or exists(rc_file))
    ]
    loaded = process.parallel(_loads, used)
    lines = [RcLine(rc_files[s], _line(s)) for s, ok in zip(used, loaded, strict=True) if not ok]
    if shutil.which("man") and process.run(["man", "-w", "git-paw"], ok=None).code:
        folder = shlex.quote(str(placing.place("man").parent))
        rc_file = {str(shell): path for shell, path in rc_files.items()}.get(login)
        # The empty item at the end stands for man's usual folders.
        line = f'export MANPATH={folder}:"$MANPATH":'
        lines.append(RcLine(rc_file or Path.home() / ".profile", line))
    return lines


def left_over() -> list[RcLine]:
    """The lines that load a file which `uninstall` removes."""
    return [
        RcLine(rc_file, line)
        for shell, rc_file in _rc_files().items()
        for line in os.fsdecode(read_optional(rc_file) or b"").splitlines()
        if str(_script(shell)) in line and not line.lstrip().startswith("#")
    ]


def _rc_files() -> dict[Shell, Path]:
    home = Path.home()
    return {
        "bash": home / ".bashrc",
        "zsh": Path(os.environ.get("ZDOTDIR") or home) / ".zshrc",
        "fish": Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "fish/config.fish",
    }


def _loads(shell: Shell) -> bool:
    flag, question = _QUESTIONS[shell]
    try:
        answer = process.run([shell, flag, f"{question} && echo {_LOADED}"], ok=None, timeout=20)
    except process.TimedOut:
        return False
    return _LOADED in answer.out


def _line(shell: Shell) -> str:
    # bash-completion loads ours on demand, and git's own too, which `git paw` goes through.
    loaders = filter(os.path.exists, _BASH_COMPLETION if shell == "bash" else ())
    return f"source {shlex.quote(next(loaders, str(_script(shell))))}"


def _script(shell: Shell) -> Path:
    return placing.place(shell) / Path(COMPLETIONS[shell]).name
