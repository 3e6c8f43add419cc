"""A real interactive bash, zsh or fish, to press Tab in."""

import itertools
import os
from pathlib import Path

from tests.support.processes import until
from tests.support.project import program
from tests.support.terminal import Terminal

SHELLS = ["bash", "zsh", "fish"]
RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
# What a distribution's rc file holds, and a prompt to wait for.
STOCK = {
    "bash": "PS1='ready> '\n",
    "zsh": "PS1='ready> '\nbindkey -e\nautoload -Uz compinit; compinit\n",
    "fish": "function fish_prompt; echo -n 'ready> '; end\nset fish_greeting\n"
    "set fish_autosuggestion_enabled 0\n",
}

_numbers = itertools.count()


def write_rc(shell, text=""):
    home = Path(os.environ["HOME"])
    path = home / RC_FILES[shell]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(STOCK[shell] + text)
    # Without this folder, fish starts a Python of its own to read every man page.
    (home / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    os.environ["SHELL"] = f"/bin/{shell}"  # `sealed` restores it.
    return path


class Shell:
    def __init__(self, name, cwd):
        self._home = Path(os.environ["HOME"])
        program(
            "record",
            'to=$HOME/$1; shift; printf "%s\\n" "$@" >"$to.part" && mv "$to.part" "$to"',
        )
        self.terminal = Terminal(name, "-i", cwd=cwd, size=(120, 60))
        self.terminal.expect("ready>")

    def enter(self, line):
        self.terminal.type(line)
        self.terminal.press("Enter")

    def words(self, line):
        """The words that a program gets from `line`, in which a tab is a press of Tab."""
        name = f"words{next(_numbers)}"
        self.terminal.type(line)
        self.terminal.press("C-a")
        self.enter(f"record {name} ")
        try:
            until((self._home / name).exists)
        except AssertionError:
            raise AssertionError(f"the line never ran:\n{self.terminal.screen()}") from None
        return (self._home / name).read_text().splitlines()

    def offers(self, line, last):
        """The screen once Tab has listed the matches, of which `last` is the last."""
        self.terminal.press("C-l")
        self.terminal.type(f"{line}\t\t")
        screen = self.terminal.expect(last)
        self.terminal.press("C-e", "C-u")
        return screen
