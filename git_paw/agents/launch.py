"""Writing the launcher's orders. Nothing in them shows in `ps` or passes through tmux."""

import json
import marshal
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from git_paw import process
from git_paw.files import exists, modified, private_dir, write_atomic

# Left by an enclosing agent or terminal. Some CLIs refuse to start when they see their own.
_NESTING = (
    *("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID"),
    *("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "GEMINI_CLI"),
    *("QWEN_CODE", "OPENCODE", "COLUMNS", "LINES", "OLDPWD"),
)
# What the caller had in the variables that we changed for one agent, as JSON.
_ORIGINALS = "GIT_PAW_ORIGINALS"


def caller_env() -> dict[str, str]:
    env = {name: value for name, value in process.child_env().items() if name not in _NESTING}
    # git puts its own folder first on PATH for `git paw`, where it would hide the user's git.
    if (helpers := env.pop("GIT_EXEC_PATH", None)) and "PATH" in env:
        env["PATH"] = env["PATH"].removeprefix(helpers + os.pathsep)
    env |= json.loads(os.environ.get(_ORIGINALS, "{}"))
    return {name: value for name, value in env.items() if value is not None}


def with_own(env: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    """`env` with values that an agent which this one launches must not inherit."""
    return env | own | {_ORIGINALS: json.dumps({name: env.get(name) for name in own})}


def reach_git_paw(folder: Path, env: dict[str, str]) -> dict[str, str]:
    """The PATH on which `git paw` works, if the user ran it by its full path."""
    path = env.get("PATH", os.defpath)
    found = shutil.which("git-paw", path=path)
    if found and os.path.isabs(found):
        return {}
    shim = f'#!/bin/sh\nexec {shlex.join(process.own_module("git_paw"))} "$@"\n'
    write_atomic(private_dir(folder / "bin") / "git-paw", os.fsencode(shim), mode=0o700)
    return {"PATH": f"{path}{os.pathsep}{folder / 'bin'}"}


def write_orders(
    folder: Path,
    cwd: Path,
    argv: Sequence[str],
    env: dict[str, str],
    setup: Sequence[str] = (),
    *,
    marks: Sequence[str] = (),
    tmux: Sequence[str] = (),
) -> list[str]:
    """The pane command that runs `setup`, then `argv`.

    First it runs `tmux`, a command on its own pane. `marks` are the files that it makes in
    `folder` once the CLI is reached.
    """
    orders = {
        "cwd": str(cwd),
        "argv": list(argv),
        "env": {**env, "PWD": str(cwd)},
        "setup": list(setup),
        "marks": [str(folder / name) for name in (*marks, "started", "up")],
        "tmux": list(tmux),
    }
    path = private_dir(folder) / "orders"
    (folder / "up").unlink(missing_ok=True)
    write_atomic(path, marshal.dumps(orders))
    return [*script("launcher.py"), str(path)]


def script(name: str) -> list[str]:
    """The command for one of our scripts that run once for each pane, and so load no packages."""
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(name))]


def up_since(folder: Path) -> float | None:
    """When the latest launch reached the CLI."""
    return modified(folder / "up")


def has_started(folder: Path) -> bool:
    """Whether this agent's CLI was ever reached, which is after its setup has passed."""
    return exists(folder / "started")


def forget_orders(folder: Path) -> None:
    """Orders hold the caller's keys, so none stay behind for a pane that never read them."""
    (folder / "orders").unlink(missing_ok=True)
