"""Running the gate, as a library call and as a command."""

import subprocess

import pytest

import loopd_check

STEPS = ["server matches config", "tool call round trip", "turn 2 cache hit"]
PASS = "".join(f"selftest: {line}\n" for line in [*STEPS, "ok"])


def gate(server, *, wait=None, main=0, **options):
    """The notes of a pass."""
    config = loopd_check.load(server.write_config("loopd.toml", main))
    return loopd_check.run(loopd_check.Client(config, wait), lambda _: None, **options)


def failure(server, kind, **options):
    with pytest.raises(kind) as caught:
        gate(server, **options)
    return caught.value


def advice(error):
    return " ".join(error.remedy.split())


def loopd(*arguments, **options):
    return subprocess.run(
        ["loopd", *map(str, arguments)], capture_output=True, text=True, **options
    )
