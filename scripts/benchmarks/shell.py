"""Tab and the prompt segment in real interactive shells, and a push through the hook."""

import contextlib
import itertools
import os
import pty
import select
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

Row = tuple[str, float, float | None]

ROUNDS, PUSHES = 21, 5
TARGET = 0.010
AGENTS, BRANCHES = 25, 5000
RC_FILES = {
    "bash": (".bashrc", "PS1='ready> '\neval \"$(git paw shell init bash)\"\n"),
    "zsh": (".zshrc", "PS1='ready> '\nbindkey -e\neval \"$(git paw shell init zsh)\"\n"),
    "fish": (
        ".config/fish/config.fish",
        "function fish_prompt; echo -n 'ready> '; end\nset fish_autosuggestion_enabled 0\n"
        "git paw shell init fish | source\n",
    ),
}
# What is typed, and what Tab then adds.
TABS = {
    "a command": ("git-paw list-c", "lis"),
    f"one of {AGENTS} agents": ("git-paw remove agent/07", "-work"),
    f"one of {BRANCHES:,} branches": ("git-paw add topic/4321", "-work"),
}


class _Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def answer(self, keys: str, expected: str) -> float:
        """Seconds from the keys until `expected` shows."""
        began, seen = time.perf_counter(), b""
        os.write(self._descriptor, keys.encode())
        while expected.encode() not in seen:
            if not select.select([self._descriptor], [], [], 30)[0]:
                raise RuntimeError(f"{keys!r} never gave {expected!r}: {seen!r}")
            seen += self._read()
        return time.perf_counter() - began

    def type(self, text: str) -> None:
        """On a cleared line, and until the shell has drawn it."""
        os.write(self._descriptor, f"\x15{text}".encode())
        while select.select([self._descriptor], [], [], 0.05)[0]:
            self._read()

    def _read(self) -> bytes:
        data = os.read(self._descriptor, 1 << 16)
        if b"\x1b[0c" in data:  # Newer fish waits to learn what terminal this is.
            os.write(self._descriptor, b"\x1b[?62c")
        return data


@contextlib.contextmanager
def _shell(name: str, cwd: Path, env: dict[str, str]) -> Iterator[_Terminal]:
    pid, descriptor = pty.fork()
    if pid == 0:
        try:
            os.chdir(cwd)
            os.execvpe(name, [name, "-i"], env)
        finally:
            os._exit(127)
    try:
        terminal = _Terminal(descriptor)
        terminal.answer("", "ready>")
        yield terminal
    finally:
        os.kill(pid, signal.SIGKILL)
        os.close(descriptor)
        os.waitpid(pid, 0)


def _median(terminal: _Terminal, text: str, key: str, expected: str) -> float:
    """The first round loads git's own completion, and does not count."""
    times = []
    for _ in range(ROUNDS + 1):
        terminal.type(text)
        times.append(terminal.answer(key, expected))
    return statistics.median(times[1:])


def _fill(git: Callable[..., None], repo: Path) -> None:
    """Tab and the prompt read only refs and these two files, so no agent need run."""
    agents = [f"agent/{number:02}-work" for number in range(AGENTS)]
    names = agents + [f"topic/{number:04}-work" for number in range(BRANCHES - AGENTS)]
    git("update-ref", "--stdin", input="".join(f"create refs/heads/{n} HEAD\n" for n in names))
    git("pack-refs", "--all")  # As a clone or a gc leaves them.
    state = repo / ".git/git-paw"
    state.mkdir(exist_ok=True)
    (state / "roster").write_text("".join(f"{n.replace('/', '-')} {n}\n" for n in agents))
    (state / "summary").write_text(f"{AGENTS} 3 {os.getpid()}\n")


def _pushes(git: Callable[..., None], unit: float) -> Iterator[Row]:
    numbers = itertools.count()

    def push() -> float:
        began = time.perf_counter()
        git("push", "../remote.git", f"HEAD:refs/heads/push{next(numbers)}")
        return time.perf_counter() - began

    git("init", "--bare", "../remote.git")
    bare = statistics.median(push() for _ in range(PUSHES))
    git("paw", "hook", "install")
    yield "git push, no hook", bare, None
    # The hook may cost what the selftest may.
    hooked = statistics.median(push() for _ in range(PUSHES))
    yield "git push, through the hook's selftest", hooked, bare + 12 * unit


def measure(bin_dir: Path, unit: float) -> list[Row]:
    """Rows of label, seconds and target. A time runs from the key until its effect shows."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        home, repo = Path(folder), Path(folder, "app")
        env = {
            "HOME": folder,
            "PATH": f"{bin_dir}{os.pathsep}{os.environ['PATH']}",
            "TERM": "xterm",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "TMUX_TMPDIR": folder,
        }

        def git(*args: str, input: str = "") -> None:
            done = subprocess.run(
                ["git", *args], cwd=repo, env=env, input=input, capture_output=True, text=True
            )
            if done.returncode:
                raise RuntimeError(done.stderr)

        repo.mkdir()
        git("init")
        git("-c", "user.name=A", "-c", "user.email=a@b.invalid", "commit", "--allow-empty", "-mA")
        rows = list(_pushes(git, unit))
        _fill(git, repo)
        # Without this folder, fish starts a Python of its own to read every man page.
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)
        for name in filter(shutil.which, RC_FILES):
            rc_file, text = RC_FILES[name]
            (home / rc_file).parent.mkdir(parents=True, exist_ok=True)
            loader = Path("/usr/share/bash-completion/bash_completion")
            (home / rc_file).write_text(text + f". {loader}\n" * (name == "bash"))
            with _shell(name, repo, env) as terminal:
                timed = partial(_median, terminal)
                for what, (typed, added) in TABS.items():
                    rows.append((f"Tab in {name}: {what}", timed(typed, "\t", added), TARGET))
                seconds = timed("git-paw add t", "\t", "opic/")
                rows.append((f"Tab in {name}: {BRANCHES - AGENTS:,} matches", seconds, None))
                # After `git `, the shell's completion of git runs first, and takes its own time.
                gits = timed("git stash app", "\t", "ly")
                ours = timed("git paw remove agent/07", "\t", "-work")
                rows.append((f"Tab in {name}: git's own, after `git stash`", gits, None))
                rows.append((f"Tab in {name}: an agent, after `git paw`", ours, gits + TARGET))
                seconds = timed("paw_prompt", "\r", "(3 waiting)")
                rows.append((f"prompt segment in {name}", seconds, TARGET))
    return rows
