"""Run suites, and print each figure beside its target. Exits 1 if a target is missed."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.workbench import UNIT, Workbench

TARGETS = ["lifecycle", "shell", "gate", "broker", "landing"]
SUITES = [*TARGETS, "wide"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"of {', '.join(SUITES)}; default: all but wide")
    suites = parser.parse_args().suite or TARGETS
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    bin_dir = Path(sys.executable).parent
    print('One unit is the time of `python -c "import typer, sh"`.')
    met = True
    for suite in suites:
        with Workbench(bin_dir) as bench:
            bench.rest()
            unit = bench.median(*UNIT, rounds=21)
        print(f"\n{suite} (unit {unit * 1000:.0f} ms)", flush=True)
        for row in importlib.import_module(f"benchmarks.{suite}").measure(bin_dir, unit):
            met &= show(*row)
    return 0 if met else 1


def show(label: str, value: float, target: float | None, name: str | None = None) -> bool:
    """A rate's target is a floor, and every other a ceiling."""

    def figure(number: float) -> str:
        return f"{number:,.1f} {name}" if name else f"{number * 1000:,.1f} ms"

    floor = bool(name and name.endswith("/s"))
    met = target is None or (value >= target if floor else value <= target)
    verdict = ""
    if target is not None:
        verdict = f"  {'met' if met else 'MISSED'}: {'≥' if floor else '≤'} {figure(target)}"
    print(f"  {label:<58}{figure(value):>14}{verdict}", flush=True)
    return met


sys.exit(main())
