"""Finding the repository. Its identity is the real path of the common git directory."""

import os
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import is_file, read_optional, write_atomic
from git_paw.git import command as git
from git_paw.process import PROBE_SECONDS


class NotARepo(PawError):
    pass


class Repo(NamedTuple):
    common_dir: Path
    root: Path  # The main checkout; for a bare repository, the folder that stands for it.
    here: Path  # Where the user stands, which may be in any worktree.

    @property
    def name(self) -> str:
        return self.root.name.removesuffix(".git") or "repo"

    @property
    def state_dir(self) -> Path:
        """Our own files, out of `git clean`'s reach."""
        return self.common_dir / "git-paw"

    @property
    def paw_dir(self) -> Path:
        return self.root / ".git-paw"


def discover(folder: Path | None = None, timeout: float = PROBE_SECONDS) -> Repo:
    try:
        here = (folder or Path.cwd()).resolve()
    except FileNotFoundError:
        raise NotARepo("the current folder no longer exists", "cd into the repository.") from None
    found = git.read(
        here, "rev-parse", "--git-common-dir", ok=None, env={"LC_ALL": "C"}, timeout=timeout
    )
    if "not a git repository" in found.err:
        raise NotARepo(f"{here} is not in a git repository", "cd into one, or run `git init`.")
    if found.code:
        raise PawError(f"git cannot open the repository at {here}:\n{found.err.strip()}")
    common_dir = (here / found.out.removesuffix("\n")).resolve()
    return Repo(common_dir, _root(common_dir, here), here)


def git_dir_of(checkout: Path, *, as_if_at: Path | None = None) -> Path | None:
    """Where the `.git` file of a linked worktree or submodule points."""
    link = checkout / ".git"
    if not is_file(link):
        return None
    target = os.fsdecode(link.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return ((as_if_at or checkout) / target).resolve()


def link_file(checkout: Path, git_dir: Path) -> None:
    data = os.fsencode(f"gitdir: {git_dir}\n")
    if read_optional(checkout / ".git") != data:
        write_atomic(checkout / ".git", data, mode=0o644)


def settings(repo: Repo) -> dict[str, str]:
    """git's configuration, with section and key names in lower case."""
    items = git.fields(
        git.read(repo.common_dir, f"--git-dir={repo.common_dir}", "config", "-z", "-l").out
    )
    return {key: value for key, _, value in (item.partition("\n") for item in items)}


def _root(common_dir: Path, here: Path) -> Path:
    if common_dir.name == ".git":
        return common_dir.parent
    # A submodule, a separate git directory or a `.bare` folder: the checkout points at it, but
    # nothing need point back, so a session leaves a note for its linked worktrees.
    noted = read_optional(common_dir / "git-paw" / "root")
    for folder in (here, *here.parents, common_dir.parent, Path(os.fsdecode(noted or b"/"))):
        if git_dir_of(folder) == common_dir or (folder / ".git").resolve() == common_dir:
            return folder
    named = git.read(here, "config", "-f", common_dir / "config", "core.worktree", ok=(0, 1))
    return (common_dir / named.out.removesuffix("\n")).resolve()
