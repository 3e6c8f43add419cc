"""Running git."""

from collections.abc import Collection, Mapping
from pathlib import Path

from git_paw import process

# merge-tree --write-tree came with 2.38.
MINIMUM_VERSION = (2, 38)


def read(
    cwd: Path,
    *args: str | Path,
    ok: Collection[int] | None = (0,),
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = process.PROBE_SECONDS,
) -> process.Result:
    """A look-up. It takes no lock, so an agent's commit never trips over it. `env` is added."""
    argv = ["git", "--no-optional-locks", *args]
    return process.run(argv, cwd=cwd, ok=ok, stdin=stdin, env=_env(env), timeout=timeout)


def write(
    cwd: Path,
    *args: str | Path,
    ok: Collection[int] | None = (0,),
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> process.Result:
    """A change. It has no deadline: checkouts and hooks take as long as they take."""
    return process.run(["git", *args], cwd=cwd, ok=ok, stdin=stdin, env=_env(env), timeout=None)


def ask_dir(git_dir: Path, *args: str, stdin: bytes = b"") -> str:
    """Read a git directory by itself. A submodule's config may name a work tree that is gone."""
    return read(git_dir, "--git-dir=.", "--work-tree=.", *args, stdin=stdin).out


def fields(output: str) -> list[str]:
    """The items of a `-z` listing."""
    return output.split("\0")[:-1]


def _env(extra: Mapping[str, str] | None) -> dict[str, str]:
    return {**process.child_env(), **(extra or {})}
