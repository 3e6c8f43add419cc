"""selftest, start, status and purge, beside a plain script and beside par-cli."""

import os
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.workbench import UNIT, Workbench, branch_names, start_command

AGENTS = 8
ROUNDS = 5
AT_ONCE = (os.process_cpu_count() or 1) + 2
SETTLE_SECONDS = 2.5  # Longer than git distrusts a new index, and than git-paw waits to renew it.

PLAIN_START = """
for name; do
    git worktree add -q -b "$name" "../plain-$name"
    if [ "$name" = "$1" ]; then
        tmux new-session -d -s plain -x 200 -y 50 -c "$PWD/../plain-$name" cat
    else
        tmux split-window -t plain: -c "$PWD/../plain-$name" cat \\; select-layout -t plain: tiled
    fi
done
"""
# The floor: only the checkouts, as many at once as git-paw runs.
CHECKOUTS_ALONE = f"""
for name; do git worktree add -q --no-checkout -b "$name" "../plain-$name"; done
printf '%s\\n' "$@" |
    xargs -P {AT_ONCE} -I NAME git -C ../plain-NAME read-tree --reset -u HEAD
"""
PLAIN_STATUS = """
tmux list-panes -t plain:
for name; do
    git -C "../plain-$name" status --porcelain
    git rev-list --left-right --count "$name...main"
done
"""
REMOVALS = """
for name; do
    git worktree remove "../plain-$name"
    git branch -q -D "$name"
done
"""


def measure(bin_dir: Path, unit: float) -> Iterator[tuple[str, float, float | None]]:
    with Workbench(bin_dir) as bench:
        tiny = bench.repo("tiny", 50)
        bench.rest()
        # A shared machine's speed drifts, so the unit is taken again between the rounds.
        turns = [UNIT, ("git", "paw", "selftest"), ("git", "paw", "doctor", "--live")]
        rounds = [[bench.time(*argv, cwd=tiny) for argv in turns] for _ in range(15)]
        unit, selftest, doctor = map(statistics.median, zip(*rounds, strict=True))
        yield "the unit beside the selftest", unit, None
        yield "selftest", selftest, 12 * unit
        yield "doctor --live", doctor, None
        seconds = _rounds(bench, tiny)
        yield from _rows(seconds, "50 files", {"start": 4 * seconds["unit", ""]})
        seconds = _rounds(bench, bench.repo("large", 5000))
        targets = {
            "start": 0.6 * seconds["start", "plain"],
            "status": 2.5 * seconds["unit", ""],
            "purge": 0.25 * seconds["purge", "plain"],
        }
        yield from _rows(seconds, "5,000 files", targets)


def _tools() -> dict[str, dict[str, list[str]]]:
    def script(text: str) -> list[str]:
        return ["sh", "-ec", text, "sh", *branch_names(AGENTS)]

    tools = {
        "git paw": {
            "start": start_command(AGENTS),
            "status": ["git", "paw", "status"],
            "purge": ["git", "paw", "purge", "--force"],
        },
        "plain": {
            "start": script(PLAIN_START),
            "status": script(PLAIN_STATUS),
            "purge": script("tmux kill-session -t plain:" + REMOVALS),
        },
        "checkouts alone": {"start": script(CHECKOUTS_ALONE), "clear": script(REMOVALS)},
    }
    par = os.environ.get("PAR", "")
    if os.path.exists(par):
        tools["par"] = {
            "start": script(f'for name; do "{par}" start "$name"; done'),
            "status": [par, "ls"],
            "purge": script(f'echo y | "{par}" rm all'),
        }
    else:
        print("par-cli is not measured: scripts/bench installs it.", file=sys.stderr)
    return tools


def _rounds(bench: Workbench, repo: Path) -> dict[tuple[str, str], float]:
    """The tools take turns, so that each meets the same disk and load."""
    found, tools = defaultdict(list), _tools()
    for _ in range(ROUNDS):
        for tool, commands in tools.items():
            bench.rest()
            found["unit", ""].append(bench.median(*UNIT, rounds=3))
            found["start", tool].append(bench.time(*commands["start"], cwd=repo))
            bench.rest(SETTLE_SECONDS)
            if "clear" in commands:
                bench.run(*commands["clear"], cwd=repo)
                continue
            found["status", tool].append(bench.median(*commands["status"], cwd=repo, rounds=3))
            found["purge", tool].append(bench.time(*commands["purge"], cwd=repo))
    return {key: statistics.median(values) for key, values in found.items()}


def _rows(
    seconds: dict[tuple[str, str], float], size: str, targets: dict[str, float]
) -> Iterator[tuple[str, float, float | None]]:
    yield f"the unit beside {size}", seconds["unit", ""], None
    for work in ("start", "status", "purge"):
        for (each, tool), value in seconds.items():
            if each == work:
                target = targets.get(work) if tool == "git paw" else None
                yield f"{work}, {AGENTS} agents, {size}: {tool}", value, target
