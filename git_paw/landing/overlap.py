"""Whether two sets of changes are near enough to be worth a trial merge."""

from collections.abc import Iterable
from typing import NamedTuple


class Reach(NamedTuple):
    paths: set[str]
    folders: set[str]  # Every folder above those paths.
    left: set[str]  # The folders that lost a file, and so may have been renamed.
    entered: set[str]  # The folders that gained one.

    def meets(self, other: Reach) -> bool:
        """False only if git cannot find a conflict between them."""
        return not (
            self.paths.isdisjoint(other.paths)
            and self.paths.isdisjoint(other.folders)
            and self.folders.isdisjoint(other.paths)
            and self.left.isdisjoint(other.entered)
            and self.entered.isdisjoint(other.left)
        )


def reach(*changes: dict[str, str]) -> Reach:
    """Each of `changes` gives git's letter for each changed path."""
    paths = {*each for each in changes}

    def having(letter: str) -> set[str]:
        return folders_of(path for each in changes for path in each if each[path] == letter)

    return Reach(paths, folders_of(paths), having("D"), having("A"))


def folders_of(paths: Iterable[str]) -> set[str]:
    found = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found
