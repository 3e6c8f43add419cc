"""What every format yields, and the folder that it reads from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import entries, is_dir, is_file, read_text


class Spec(NamedTuple):
    id: str
    branch: str
    prompt: str
    files: list[Path]  # What the prompt was made from. The first defines the spec.
    cli: str | None = None
    group: str | None = None  # A name that selects it along with others.


class Shelf(NamedTuple):
    checkout: Path
    folder: Path
    prefix: str
    doubts: list[str]  # Filled while reading: what looks like a slip, but stops nothing.

    def documents(self) -> list[Path]:
        return [path for path in self._visible() if path.suffix.lower() == ".md" and is_file(path)]

    def task_lists(self) -> list[Path]:
        return [path / "tasks.md" for path in self._visible() if is_file(path / "tasks.md")]

    def read(self, path: Path) -> str:
        """A clone's link must not put one of the user's other files into a prompt."""
        inside = self.folder.is_relative_to(self.checkout)
        if not path.resolve().is_relative_to(self.checkout if inside else self.folder.resolve()):
            raise PawError(
                f"{self.name(path)} is a link that leads out of the repository",
                "Put the file itself there, or name its folder with [specs] dir.",
            )
        return re.sub("\r\n?", "\n", read_text(path))

    def name(self, path: Path) -> str:
        """As an agent would type it in its worktree."""
        inside = path.is_relative_to(self.checkout)
        return os.path.relpath(path, self.checkout) if inside else str(path)

    def quote(self, path: Path) -> str:
        return f"From {self.name(path)}:\n\n{self.read(path).strip()}"

    def _visible(self) -> list[Path]:
        found = entries(self.folder) if is_dir(self.folder) else []
        return [path for path in found if not path.name.startswith(".")]


def slug(name: str) -> str:
    """A file's name as part of a branch name."""
    return re.sub(r"([^\w.+-]|\.{2,}|\.(?=lock$))+", "-", name).strip(".-") or "spec"
