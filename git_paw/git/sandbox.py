"""A private object directory, in which git can build trees and leave the repository alone."""

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from git_paw import process
from git_paw.files import private_dir, write_atomic
from git_paw.git import command as git
from git_paw.git.repo import Repo, git_dir_of, settings

# Named outright: a nested worktree without its .git file would report on its parent.
HERE = ("--git-dir=.git", "--work-tree=.")

# Each of these would write into the repository, or refuse a file that we only look at.
_QUIET = {
    "core.hooksPath": os.devnull,
    "core.splitIndex": "false",
    "core.fsmonitor": "false",
    "core.safecrlf": "false",
    "core.fsync": "none",
    "core.looseCompression": "1",
}
_IDENTITY = "git-paw <git-paw> 2000000000 +0000"


class Sandbox:
    """Reads the repository's objects, and keeps new ones in `folder`."""

    def __init__(self, repo: Repo, folder: Path) -> None:
        self.folder = folder
        alternates = private_dir(folder / "objects" / "info") / "alternates"
        alternates.write_bytes(os.fsencode(repo.common_dir / "objects") + b"\n")
        self._repo = repo

    def configured(self, pattern: str) -> list[str]:
        """The keys of git's configuration that match."""
        return [key for key in settings(self._repo) if re.fullmatch(pattern, key)]

    @contextlib.contextmanager
    def index_of(self, worktree: Path) -> Iterator[Path]:
        """A copy, with its time, by which git knows which entries it must not trust."""
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2((git_dir_of(worktree) or worktree / ".git") / "index", folder)
            yield Path(folder, "index")

    def git(
        self,
        cwd: Path,
        *args: str | Path,
        ok: Collection[int] | None = (0,),
        stdin: bytes = b"",
        index: Path | None = None,
        config: Mapping[str, str] | None = None,
    ) -> process.Result:
        overrides = {**_QUIET, "lfs.storage": str(self.folder / "lfs"), **(config or {})}
        env = {
            "GIT_OBJECT_DIRECTORY": str(self.folder / "objects"),
            "GIT_CONFIG_COUNT": str(len(overrides)),
        }
        for number, (key, value) in enumerate(overrides.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        if index:
            env["GIT_INDEX_FILE"] = str(index)
        return git.read(cwd, *args, ok=ok, stdin=stdin, env=env)

    def commit(self, tree: str, *parents: str) -> str:
        """The same arguments give the same commit. Written here, to save a process for each."""
        head = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        body = "\n".join([*head, f"author {_IDENTITY}", f"committer {_IDENTITY}", "", ""])
        data = f"commit {len(body)}\0{body}".encode()
        name = hashlib.new("sha1" if len(tree) == 40 else "sha256", data).hexdigest()
        write_atomic(
            private_dir(self.folder / "objects" / name[:2]) / name[2:], zlib.compress(data)
        )
        return name


@contextlib.contextmanager
def sandbox(repo: Repo) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="git-paw-") as folder:
        yield Sandbox(repo, Path(folder))
