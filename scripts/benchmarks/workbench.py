"""A sealed place to time commands in: its own HOME, tmux socket and repositories."""

import contextlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

Word = str | Path
UNIT = (sys.executable, "-c", "import typer, sh")
IDLE_SECONDS = 30  # The daemon's slowest round.
FILE_BYTES = 12_000  # So that 5,000 files make 60 MB.


class Workbench:
    def __init__(self, bin_dir: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="pb", dir="/tmp")).resolve()
        (self.folder / ".gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.invalid\n"
            "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        self.env = {
            "PATH": f"{bin_dir}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.folder),
            "TMUX_TMPDIR": str(self.folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "PAW_BENCH": str(self.folder),
        }

    def __enter__(self) -> Workbench:
        return self

    def __exit__(self, *error: object) -> None:
        while left := self.processes():
            for process in left:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        shutil.rmtree(self.folder)

    def processes(self) -> list[psutil.Process]:
        """Those that were started here."""
        every = psutil.process_iter(["environ"])
        return [p for p in every if (p.info["environ"] or {}).get("PAW_BENCH") == str(self.folder)]

    def run(
        self, *argv: Word, cwd: Path | None = None, stdin: str = "", ok: tuple[int, ...] = (0,)
    ) -> str:
        done = subprocess.run(
            argv, cwd=cwd or self.folder, env=self.env, input=stdin, capture_output=True, text=True
        )
        if done.returncode not in ok:
            raise RuntimeError(f"{argv} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def time(self, *argv: Word, **options) -> float:
        began = time.perf_counter()
        self.run(*argv, **options)
        return time.perf_counter() - began

    def median(self, *argv: Word, rounds: int = 7, **options) -> float:
        return statistics.median(self.time(*argv, **options) for _ in range(rounds))

    def rest(self, seconds: float = 0.3) -> None:
        """Wait until what was started here has gone quiet, so that it slows no later figure."""

        def used() -> dict[int, float]:
            found = {}
            for process in self.processes():
                with contextlib.suppress(psutil.Error):
                    found[process.pid] = sum(process.cpu_times()[:2])
            return found

        os.sync()
        while True:
            before = used()
            time.sleep(seconds)
            after = used()
            if before.keys() == after.keys() and sum(after.values()) - sum(before.values()) < 0.02:
                return

    def repo(self, name: str, files: int, *, branches: int = 0, size: int = FILE_BYTES) -> Path:
        """A packed repository of text files, 25 to a folder, that compress as source does."""
        root, chance = self.folder / name, random.Random(files)
        words = [
            "".join(chance.choices("etaoinshrdlu_", k=chance.randint(2, 9))) for _ in range(3000)
        ]
        lines = [" ".join(chance.choices(words, k=8)) + "\n" for _ in range(20_000)]
        for number in range(files):
            path = root / f"pkg{number // 500}/mod{number // 25}/file{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(chance.choices(lines, k=size // 52)))
        self.run("git", "init", "-q", root)
        self.run("git", "-c", "core.compression=1", "add", ".", cwd=root)
        self.run("git", "commit", "-qm", "Start", cwd=root)
        orders = "".join(f"create refs/heads/topic/{number} HEAD\n" for number in range(branches))
        self.run("git", "update-ref", "--stdin", cwd=root, stdin=orders)
        self.run("git", "repack", "-adq", "--window=0", cwd=root)
        self.run("git", "pack-refs", "--all", cwd=root)
        return root


def idle_percent(daemon: psutil.Process) -> float:
    """With the programs that it ran."""
    before = sum(daemon.cpu_times()[:4])
    time.sleep(IDLE_SECONDS)
    return (sum(daemon.cpu_times()[:4]) - before) / IDLE_SECONDS * 100


def branch_names(agents: int) -> list[str]:
    return [f"agent{number}" for number in range(agents)]


def start_command(agents: int) -> list[str]:
    return ["git", "paw", "start", "--cli", "cat", "--branches", ",".join(branch_names(agents))]
