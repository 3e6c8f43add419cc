"""The broker of a live session with 25 agents: over HTTP, by command and through MCP."""

import asyncio
import json
import re
import statistics
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.workbench import Workbench, branch_names, idle_percent, start_command

AGENTS = branch_names(25)
MESSAGES_EACH = 200
DELIVERIES = 500

Row = tuple[str, float, float | None] | tuple[str, float, float | None, str]


class Line:
    """A kept-alive connection. Bare, because the client shares the machine with the broker."""

    def __init__(self, broker: dict[str, str]) -> None:
        self._address = urlsplit(broker["url"])
        self._token = Path(broker["token_file"]).read_text()
        self._streams: Any = None

    async def call(self, path: str, document: object = None) -> Any:
        address = self._address
        self._streams = self._streams or await asyncio.open_connection(
            address.hostname, address.port
        )
        reader, writer = self._streams
        body = "" if document is None else json.dumps(document)
        writer.write(
            f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: {address.netloc}\r\n"
            f"Authorization: Bearer {self._token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(answer)
        return json.loads(answer)


def _to_one(name: str, text: str) -> dict[str, Any]:
    payload = {"from": "supervisor", "answer": text}
    return {"type": "agent.answer", "agent_id": name, "payload": payload}


def _to_all(name: str, text: str) -> dict[str, Any]:
    payload = {"verified_by": "supervisor", "message": text}
    return {"type": "agent.verified", "agent_id": name, "payload": payload}


async def _median(work: Callable[[], Awaitable[object]], rounds: int) -> float:
    took = []
    for _ in range(rounds):
        began = time.perf_counter()
        await work()
        took.append(time.perf_counter() - began)
    return statistics.median(took)


async def _routes(broker: dict[str, str]) -> list[Row]:
    line = Line(broker)
    requests = {
        "POST /publish": ("/publish", _to_one(AGENTS[1], "x" * 200)),
        "GET /status": ("/status",),
        "GET /messages/ID, 100 messages": (f"/messages/{AGENTS[1]}",),
        "GET /log, 100 messages": ("/log",),
    }
    return [
        (label, await _median(lambda request=request: line.call(*request), 100), None)
        for label, request in requests.items()
    ]


async def _rate(broker: dict[str, str]) -> float:
    async def publish(name: str) -> None:
        line = Line(broker)
        for _ in range(MESSAGES_EACH):
            await line.call("/publish", _to_one(name, "x" * 200))

    before = (await Line(broker).call("/messages/nobody"))["last_seq"]
    began = time.perf_counter()
    await asyncio.gather(*map(publish, AGENTS))
    took = time.perf_counter() - began
    return ((await Line(broker).call("/messages/nobody"))["last_seq"] - before) / took


async def _delivery(broker: dict[str, str], make: Callable[..., object], readers: int) -> float:
    """From before the publish until a reader has it, while all 25 hold a request."""
    line, arrivals = Line(broker), asyncio.Queue[float]()
    head = (await line.call("/messages/nobody"))["last_seq"]

    async def follow(name: str) -> None:
        own, since = Line(broker), head
        while True:
            since = (await own.call(f"/messages/{name}?since={since}&wait=300"))["last_seq"]
            arrivals.put_nowait(time.perf_counter())

    followers, delays = [asyncio.create_task(follow(name)) for name in AGENTS], []
    for number in range(DELIVERIES):
        await asyncio.sleep(0.01)  # The readers ask again.
        began = time.perf_counter()
        await line.call("/publish", make(AGENTS[number % len(AGENTS)], "x" * 200))
        async with asyncio.timeout(30):
            delays += [await arrivals.get() - began for _ in range(readers)]
    for follower in followers:
        follower.cancel()
    return statistics.quantiles(delays, n=100)[-1]


async def _tools(bench: Workbench, worktree: str) -> list[Row]:
    calls = {
        "report": {"status": "working"},
        "intent": {"files": ["a.txt"]},
        "tell": {"agent": AGENTS[1], "text": "hello"},
        "ask": {"question": "Why?", "wait_seconds": 0},
        "inbox": {},
        "status": {},
        "diff": {"agent": AGENTS[0]},
        "conflicts": {},
    }
    command = StdioServerParameters(command="git-paw", args=["mcp"], env=bench.env, cwd=worktree)
    began = time.perf_counter()
    async with Client(command) as client:
        await client.list_tools()
        rows: list[Row] = [
            ("git paw mcp, until it lists its tools", time.perf_counter() - began, None)
        ]
        for name, arguments in calls.items():

            async def call(name: str = name, arguments: Any = arguments) -> None:
                if (result := await client.call_tool(name, arguments)).is_error:
                    raise RuntimeError(result.content)

            rows.append((f"MCP tool {name}", await _median(call, 7), None))
    return rows


def measure(bin_dir: Path, unit: float) -> list[Row]:
    with Workbench(bin_dir) as bench:
        root = bench.repo("app", 50)
        bench.run(*start_command(len(AGENTS)), cwd=root)
        status = json.loads(bench.run("git-paw", "status", "--json", cwd=root))
        broker, worktree = status["broker"], status["worktrees"][0]["worktree_path"]
        Path(worktree, "a.txt").write_text("work\n" * 100)
        daemon = psutil.Process(asyncio.run(Line(broker).call("/status"))["pid"])
        bench.rest(2)  # Its duties load after a second.
        rows = asyncio.run(_routes(broker))
        for verb in (["report", "working"], ["inbox"]):
            rows.append((f"git paw {verb[0]}", bench.median("git-paw", *verb, cwd=worktree), None))
        rows += asyncio.run(_tools(bench, worktree))
        bench.rest()
        rows += [
            ("stored, 25 publishers", asyncio.run(_rate(broker)), 1000, "messages/s"),
            (
                "delivery p99, to one of 25 readers",
                asyncio.run(_delivery(broker, _to_one, 1)),
                0.02,
            ),
            ("delivery p99, to all 25", asyncio.run(_delivery(broker, _to_all, len(AGENTS))), 0.02),
        ]
        bench.rest(2)
        return [
            *rows,
            ("idle afterwards, with unread mail", idle_percent(daemon), 1, "% of a core"),
            ("memory afterwards", daemon.memory_info().rss / 1e6, 70, "MB"),
        ]
