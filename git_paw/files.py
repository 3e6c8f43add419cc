"""Files that are private, and whole or absent."""

import contextlib
import errno
import fcntl
import json
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from git_paw.errors import PawError

MAX_TEXT_BYTES = 1 << 20

Stamp = list[tuple[int, int, int] | None]


def exists(path: Path) -> bool:
    """Path's own three tests answer no to any error, and so take a failing disk for a deletion."""
    return _mode(path) != 0


def is_dir(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path))


def _mode(path: Path) -> int:
    try:
        return path.stat().st_mode
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            raise
        return 0


def private_dir(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_atomic(path: Path, data: bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    """Replace `path` in one step. `durable` also makes it survive a power cut."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            if durable:
                os.fsync(descriptor)
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Wait for a lock that holds against threads and processes, and dies with its holder."""
    with open(path, "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def read_optional(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError, NotADirectoryError:
        return None


def read_text(path: Path) -> str:
    """A file that a user wrote; empty if there is none."""
    if exists(path) and (not is_file(path) or path.stat().st_size > MAX_TEXT_BYTES):
        raise PawError(f"{path} is not a file of at most 1 MiB", "Replace it or remove it.")
    return decode(read_optional(path) or b"", str(path))


def decode(data: bytes, origin: str) -> str:
    if len(data) > MAX_TEXT_BYTES:
        raise PawError(f"{origin} holds more than 1 MiB", "Shorten it.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PawError(f"{origin} is not UTF-8: {error}", "Save it as UTF-8.") from None
    if "\0" in text:
        raise PawError(f"{origin} is not UTF-8 text: it holds a NUL byte", "Save it as UTF-8.")
    return text


def modified(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except FileNotFoundError, NotADirectoryError:
        return None


def stamp(paths: list[str]) -> Stamp:
    """A value that changes when one of these files is written, replaced, made or removed."""
    found: Stamp = []
    for path in paths:
        try:
            status = os.stat(path)
            found.append((status.st_ino, status.st_mtime_ns, status.st_size))
        except OSError:
            found.append(None)
    return found


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except FileNotFoundError:
        return []


def files_below(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """The name and status of each file that can be seen."""
    todo = [str(folder)]
    while todo:
        with contextlib.suppress(OSError), os.scandir(todo.pop()) as items:
            for item in items:
                if item.is_dir(follow_symlinks=False):
                    todo.append(item.path)
                else:
                    yield item.name, item.stat(follow_symlinks=False)


def remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def write_json(path: Path, document: object, *, durable: bool = False) -> None:
    # The standard encoder, because it can hold file names that are not UTF-8.
    write_atomic(path, f"{json.dumps(document, indent=2)}\n".encode(), durable=durable)
