"""A selftest's own folder, environment and tmux socket, and clearing them away."""

import contextlib
import fcntl
import os
import re
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

import git_paw
from git_paw.agents import reaping
from git_paw.errors import PawError
from git_paw.files import entries, is_dir, remove_if_empty
from git_paw.git.repo import discover

# Every process of a run inherits it. Not GIT_PAW_*: git-paw keeps those from its children.
MARK_VARIABLE = "PAW_SELFTEST_RUN"

_NAME = re.compile(r"git-paw-selftest-(\d{1,7})-([0-9a-f]{12})")
# Written once the folder is locked, and deleted last. It also keeps `git status` clean.
_CLAIM = ".gitignore"
_FOREIGN = re.compile(r"TMUX$|TMUX_|XDG_|GIT_(?!EXEC_PATH$)")
_MAX_SOCKET_BYTES = 100


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name.rpartition("-")[2]
        self.home = folder / "home"
        self.repo = folder / "repo"
        self._sockets = folder / "tmux"  # A link to a folder whose path is short enough.
        self._held: int | None = None

    @classmethod
    def within(cls, parent: Path) -> Sandbox:
        return cls(parent / f"git-paw-selftest-{os.getpid()}-{os.urandom(6).hex()}")

    @property
    def socket(self) -> Path:
        return _socket_in(self._sockets.readlink())

    def create(self) -> None:
        for last in (*[False] * 20, True):
            try:
                self.folder.mkdir(mode=0o700, parents=True)
                break
            except FileNotFoundError, FileExistsError:
                if last:  # Else a run that was ending took the empty parent away.
                    raise
        self._held = os.open(self.folder, os.O_RDONLY)
        fcntl.flock(self._held, fcntl.LOCK_EX)
        (self.folder / _CLAIM).write_text("*\n")
        sockets = Path(tempfile.gettempdir(), f"paw-{self.id}").resolve()
        if len(os.fsencode(_socket_in(sockets))) > _MAX_SOCKET_BYTES:
            sockets = Path("/tmp", sockets.name).resolve()
        self._sockets.symlink_to(sockets)
        sockets.mkdir(mode=0o700)
        for folder in (self.home, self.repo):
            folder.mkdir()

    def env(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if not _FOREIGN.match(name)}
        for kind in ("config", "data", "state", "cache"):
            env[f"XDG_{kind.upper()}_HOME"] = str(self.home / kind)
        return env | {
            MARK_VARIABLE: self.id,
            "HOME": str(self.home),
            "TMPDIR": str(self._sockets.readlink()),
            "TMUX_TMPDIR": str(self._sockets.readlink()),
            "GIT_CONFIG_NOSYSTEM": "1",
            # Whatever goes wrong, git must not find the repository that we lie in.
            "GIT_CEILING_DIRECTORIES": str(self.folder),
            # With another HOME and folder, Python must still find this very installation.
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONPATH": os.pathsep.join(_python_path()),
        }

    def processes(self) -> set[psutil.Process]:
        return reaping.family((), MARK_VARIABLE, {self.id})

    def destroy(self) -> None:
        """Safe to repeat, and on a sandbox that was only partly made."""
        if is_dir(self.folder):
            reaping.end(self.processes, grace=0.5)
            if self._sockets.is_symlink() and self._sockets.readlink().name == f"paw-{self.id}":
                with contextlib.suppress(FileNotFoundError):
                    shutil.rmtree(self._sockets.readlink())
            for item in sorted(entries(self.folder), key=lambda item: item.name == _CLAIM):
                if is_dir(item) and not item.is_symlink():
                    shutil.rmtree(item)
                else:
                    item.unlink()
            self.folder.rmdir()
        if self._held is not None:
            held, self._held = self._held, None
            os.close(held)
        if self.folder.parents[1].name == ".git-paw":
            remove_if_empty(*self.folder.parents[:2])


def abandoned(parent: Path) -> Iterator[Sandbox]:
    """The sandboxes in `parent` whose runs are dead. Each is locked while the caller has it."""
    for name in os.listdir(parent) if is_dir(parent) else ():
        if not (match := _NAME.fullmatch(name)):
            continue
        folder = parent / name
        try:
            held = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError:
            continue
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            inside = os.listdir(held)
            # An empty one may be a live run's that has not locked it yet.
            dead = _CLAIM in inside or not (inside or psutil.pid_exists(int(match[1])))
            if dead and os.fstat(held).st_uid == os.getuid():
                yield Sandbox(folder)
        except BlockingIOError:
            pass
        finally:
            os.close(held)


def sweep(parent: Path) -> None:
    for sandbox in abandoned(parent):
        with contextlib.suppress(OSError):  # Another run's leftovers never fail this one.
            sandbox.destroy()


def scratch_parent(seconds: float) -> Path:
    """Where a run's folder goes: `.git-paw/tmp`, or the temp folder if that cannot be had."""
    # If git itself is at fault, making the repository will show it.
    with contextlib.suppress(PawError):
        parent = (discover(timeout=seconds).paw_dir / "tmp").resolve()
        if not obstacle(parent):
            return parent
    return Path(tempfile.gettempdir()).resolve()


def obstacle(folder: Path) -> Path | None:
    """The file or closed folder that keeps us from making `folder` and writing in it."""
    for path in (folder, *folder.parents):
        with contextlib.suppress(OSError):  # It is yet to be made, or another run just took it.
            before = path.lstat()
            if os.access(path, os.W_OK | os.X_OK) and is_dir(path):
                return None
            if path.lstat() == before:
                return path
    return None


def _socket_in(folder: Path) -> Path:
    return folder / f"tmux-{os.getuid()}" / "default"


def _python_path() -> list[str]:
    given = [
        os.path.abspath(part) for part in os.environ.get("PYTHONPATH", "").split(os.pathsep) if part
    ]
    source = str(Path(git_paw.__file__).parents[1])
    return [source, *given] if os.path.abspath(sys.path[0]) == source else given
