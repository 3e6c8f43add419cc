"""The generated completions and man pages that come with this installation."""

from pathlib import Path
from typing import Literal

Shell = Literal["bash", "zsh", "fish"]

# A wheel holds them beside this module, a source checkout at its top.
_PACKAGED = Path(__file__).with_name("completions")
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "completions"

COMPLETIONS = {"bash": "bash/git-paw", "zsh": "zsh/_git-paw", "fish": "fish/git-paw.fish"}


def completions(shell: Shell) -> str:
    return (FOLDER / COMPLETIONS[shell]).read_text("utf-8")


def init(shell: Shell) -> str:
    """The completions, then the `paw` function and the prompt segment."""
    return completions(shell) + "\n" + (FOLDER / "init" / f"paw.{shell}").read_text("utf-8")
