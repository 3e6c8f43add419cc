"""What `loopd selftest` costs beyond its three requests, on a real llama-server."""

import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SERVER = [sys.executable, str(Path(__file__).parents[1] / "llama-server")]
ROUNDS = 7
ALLOWED_UNITS = 2.5

# The baseline shares no code with the gate.
SYSTEM = {"role": "system", "content": "You are Boxmaker, a careful personal agent."}
READ_FILE = {
    "name": "read_file",
    "description": "Read a text file and return its contents.",
    "parameters": {
        "type": "object",
        "properties": {"path": {"type": "string", "description": "Absolute path"}},
        "required": ["path"],
    },
}


def _ask(path: str, *turns: str, **fields: Any) -> str:
    """The reply to a conversation whose turns alternate between user and assistant."""
    history = [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(turns)]
    body = {
        "messages": [SYSTEM, *history],
        "id_slot": 0,
        "temperature": 0,
        "max_tokens": 64,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    connection = http.client.HTTPConnection("localhost")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.connect(path)
        connection.request("POST", "/v1/chat/completions", json.dumps(body | fields))
        return str(json.load(connection.getresponse())["choices"][0]["message"]["content"])


def _bare(path: str) -> None:
    tools = [{"type": "function", "function": READ_FILE}]
    _ask(path, "Read /etc/hostname and tell me what it says.", tools=tools)
    question = "Name one colour. One word."
    _ask(path, question, _ask(path, question), "Name another. One word.")


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(bin_dir: Path, unit: float) -> list[tuple[str, float, float | None]]:
    """Rows of label, seconds and target. There are none if no server can be downloaded."""
    fetched = subprocess.run([*SERVER, "--fetch"], stdout=subprocess.DEVNULL)
    if fetched.returncode == os.EX_UNAVAILABLE:
        print("The gate is not measured: there is no llama-server.", file=sys.stderr)
        return []
    fetched.check_returncode()

    def loopd(*arguments: str) -> None:
        done = subprocess.run([bin_dir / "loopd", *arguments], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path, config = f"{folder}/llama.sock", f"{folder}/loopd.toml"
        with subprocess.Popen([*SERVER, "--socket", path], stdout=subprocess.DEVNULL) as server:
            try:
                loopd("init", "--socket", path, "--wait", "120", "--output", config)
                # In turns and after a warm-up, so that both meet the same cache and load.
                works = [lambda: _bare(path), lambda: loopd("selftest", "--config", config)]
                rounds = [[_seconds(work) for work in works] for _ in range(ROUNDS + 1)][1:]
            finally:
                server.kill()
    bare, gate = map(statistics.median, zip(*rounds, strict=True))
    return [
        ("the gate's three requests, bare", bare, None),
        ("loopd selftest", gate, bare + ALLOWED_UNITS * unit),
    ]
