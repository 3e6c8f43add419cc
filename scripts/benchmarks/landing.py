"""How soon agents hear of a conflict, and what watching for one costs."""

import json
import statistics
import time
import urllib.request
from pathlib import Path

from benchmarks.workbench import Workbench, idle_percent, start_command

ROUNDS = 9

Row = tuple[str, float, float | None] | tuple[str, float, float | None, str]


def measure(bin_dir: Path, unit: float) -> list[Row]:
    rows: list[Row] = []
    for agents, files, size in ((8, 5000, 12_000), (25, 5000, 100)):
        with Workbench(bin_dir) as bench:
            root = bench.repo("repo", files, size=size)
            bench.run(*start_command(agents), cwd=root)
            time.sleep(3)  # The daemon begins to watch, and settles the indexes.
            bench.rest()
            status = json.loads(bench.run("git", "paw", "status", "--json", cwd=root))
            delays = [_delay(bench, status, number) for number in range(ROUNDS)]
            case = f"{agents} agents, {files:,} files"
            check = bench.median("git", "paw", "conflicts", cwd=root, ok=(1,))
            rows += [
                (f"edit to conflict warning, {case}", statistics.median(delays), 1.0),
                (f"  the slowest of {ROUNDS}", max(delays), 1.0),
                (f"conflicts, {case}", check, None),
                *(_idle(bench) if agents == 25 else ()),
            ]
    return rows


def _delay(bench: Workbench, status: dict, number: int) -> float:
    """From writing the second of two clashing edits until both agents' mail has the warning."""
    one, other = status["worktrees"][number % 7 :][:2]
    name = f"pkg0/mod{number}/file{number * 25}.txt"
    Path(one["worktree_path"], name).write_text("one\n")
    bench.rest()
    since = _get(status, "/log")["last_seq"]
    began = time.perf_counter()
    Path(other["worktree_path"], name).write_text("other\n")
    for agent in (one, other):
        mail = _get(status, f"/messages/{agent['agent_id']}?since={since}&wait=30")
        if name not in json.dumps(mail):
            raise RuntimeError(f"{agent['branch']} was not warned of {name}: {mail}")
    return time.perf_counter() - began


def _idle(bench: Workbench) -> list[Row]:
    (daemon,) = (p for p in bench.processes() if "git_paw.daemon" in p.cmdline()[:4])
    bench.rest()
    return [
        ("the daemon, idle after that", idle_percent(daemon), 1.0, "% of a core"),
        ("  its memory", daemon.memory_info().rss / 1e6, 70.0, "MB"),
    ]


def _get(status: dict, route: str) -> dict:
    token = Path(status["broker"]["token_file"]).read_text()
    headers = {"Authorization": f"Bearer {token}"}
    request = urllib.request.Request(status["broker"]["url"] + route, headers=headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer)
