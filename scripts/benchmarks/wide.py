"""Every command, across numbers of agents, files and branches. It prints a table of its own."""

import resource
import sys
from pathlib import Path

from benchmarks.lifecycle import SETTLE_SECONDS
from benchmarks.workbench import Workbench, branch_names, start_command

# Files, branches and the numbers of agents. The files are small, so that the disk is not measured.
CASES = [(50, 0, (1, 8, 25)), (5000, 0, (1, 8, 25)), (50_000, 0, (1, 8, 25)), (50, 5000, (8,))]


def measure(bin_dir: Path, unit: float) -> list[tuple[str, float, None, str]]:
    columns: dict[str, dict[str, float]] = {}
    for files, branches, numbers in CASES:
        for agents in numbers:
            name = f"{agents} × {f'{branches:,} branches' if branches else f'{files:,}'}"
            print(f"  {name}", file=sys.stderr, flush=True)
            with Workbench(bin_dir) as bench:
                repo = bench.repo("repo", files, branches=branches, size=200)
                columns[name] = _commands(bench, repo, agents)
    print(f"| ms, for agents × files | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for command in next(iter(columns.values())):
        cells = (f"{column[command] * 1000:,.0f}" for column in columns.values())
        print(f"| `{command}` | {' | '.join(cells)} |")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return [("peak memory of any one process, git's too", megabytes, None, "MB")]


def _commands(bench: Workbench, repo: Path, agents: int) -> dict[str, float]:
    seconds: dict[str, float] = {}

    def once(label: str, *argv: str | Path, cwd: Path = repo) -> None:
        seconds[label] = bench.time(*argv, cwd=cwd)
        bench.rest()

    def paw(label: str, *more: str, rounds: int = 3, cwd: Path = repo) -> None:
        argv = ["git", "paw", *label.split(), *more]
        seconds[label] = bench.median(*argv, cwd=cwd, rounds=rounds)
        bench.rest()

    (repo / ".git-paw").mkdir()
    (repo / ".git-paw/config.toml").write_text("supervisor.test_command = 'true'")
    bench.rest()
    once("start", *start_command(agents))
    bench.rest(SETTLE_SECONDS)
    # Each agent has one commit and one uncommitted edit, in files of its own.
    worktrees = [repo.parent / f"repo-{name}" for name in branch_names(agents)]
    for number, worktree in enumerate(worktrees):
        (worktree / f"new{number}.txt").write_text("new\n")
        bench.run("git", "add", f"new{number}.txt", cwd=worktree)
        bench.run("git", "commit", "-qm", "Work", cwd=worktree)
        (worktree / f"pkg0/mod0/file{number}.txt").write_text("edited\n")
    bench.rest(SETTLE_SECONDS)

    for label in ("status", "conflicts", "doctor", "wait --until running", "restore"):
        paw(label)
    for label in ("path", "peek", "diff"):
        paw(label, "agent0")
    paw("send", "agent0", "hello")
    paw("tell", "agent0", "hello")
    paw("report working", cwd=worktrees[0])
    paw("inbox", cwd=worktrees[0])
    paw("add", "extra", rounds=1)
    bench.rest(SETTLE_SECONDS)
    paw("remove", "extra", rounds=1)
    paw("merge", "agent0", "--committed-only", rounds=1)
    paw("prune", rounds=1)
    bench.run("git", "init", "-q", "--bare", bench.folder / "remote")
    bench.run("git", "push", "-q", bench.folder / "remote", "main", cwd=repo)
    bench.run("git", "paw", "hook", "install", cwd=repo)
    once("git push", "git", "push", "-q", bench.folder / "remote", "main:other")
    paw("stop", rounds=1)
    once("start (again)", "git", "paw", "start")
    bench.rest(SETTLE_SECONDS)
    paw("purge --force", rounds=1)
    return seconds
