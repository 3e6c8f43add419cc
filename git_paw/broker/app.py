"""The broker's HTTP routes."""

import contextlib
import hmac
import os
import re
import time
from collections.abc import Callable

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from git_paw import __version__
from git_paw.broker.database import Unavailable
from git_paw.broker.messages import MAX_BYTES, Invalid, TooLarge
from git_paw.broker.store import Box, Member, Page, Store, box_of
from git_paw.broker.waiting import Waiting
from git_paw.errors import PawError

MAX_WAIT_SECONDS = 300

_CODES = {TooLarge: 413, Invalid: 400, Unavailable: 503}


def create_app(
    token: str, store: Store, members: Callable[[], list[Member]], restarts: int
) -> ASGIApp:
    began, waiting = time.monotonic(), Waiting()

    async def status(request: Request) -> Response:
        roster = [member for member in members() if member.cli]
        boxes = {}
        with contextlib.suppress(Unavailable):  # The other routes say why.
            boxes = store.boxes(roster)
        return _json(
            {
                "git_paw": True,
                "version": __version__,
                "uptime_seconds": int(time.monotonic() - began),
                "pid": os.getpid(),
                "restarts": restarts,
                "agents": [_agent(each, boxes.get(each.agent_id, Box())) for each in roster],
            }
        )

    async def publish(request: Request) -> Response:
        entry, boxes = store.append(await _body(request), members())
        waiting.hand_out(entry, boxes)
        return _json({"seq": entry.seq}, 202)

    async def wake(request: Request) -> Response:
        waiting.wake()
        return _json({})

    async def read(request: Request, box: str | None) -> Page:
        since = int(_number(request, "since", r"[0-9]{1,18}", "a whole number from 0 up"))
        wait = float(_number(request, "wait", r"[0-9]+(\.[0-9]*)?", "a number of seconds"))
        boxes = [box] if box else []
        return await waiting.read(
            lambda after: store.page(after, boxes), since, box, min(wait, MAX_WAIT_SECONDS)
        )

    async def messages(request: Request) -> Response:
        page = await read(request, box_of(request.path_params["name"], members()))
        answer = msgspec.structs.asdict(page)
        return _json({"messages": [entry.message for entry in answer.pop("entries")]} | answer)

    async def log(request: Request) -> Response:
        return _json(await read(request, None))

    routes = [
        Route("/publish", publish, methods=["POST"]),
        Route("/messages/{name}", messages),
        Route("/log", log),
        Route("/status", status),
        Route("/wake", wake, methods=["POST"]),
    ]
    handlers = dict.fromkeys([HTTPException, ClientDisconnect, *_CODES], _refused)
    return _behind_token(Starlette(routes=routes, exception_handlers=handlers), token)


def _json(document: object, code: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(document), code, headers, "application/json")


def _agent(member: Member, box: Box) -> dict[str, object]:
    return {
        "agent_id": member.agent_id,
        "cli": member.cli,
        "status": box.status,
        "last_seen_seconds": box.seen and max(int(time.time() - box.seen), 0),
    }


def _number(request: Request, name: str, pattern: str, wanted: str) -> str:
    given = request.query_params.get(name, "0")
    if not re.fullmatch(pattern, given):
        raise Invalid(f"`{name}` must be {wanted}")
    return given


async def _body(request: Request) -> bytes:
    kind = request.headers.get("content-type", "").partition(";")[0]
    if kind.strip().lower() != "application/json":
        raise HTTPException(415, "send JSON, with `Content-Type: application/json`")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise TooLarge
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise TooLarge
    return bytes(body)


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, dict(error.headers or {}))
    if isinstance(error, PawError):
        words = ". ".join(filter(None, [error.cause, error.remedy]))
        return _json({"error": words}, _CODES[type(error)])
    return _json({"error": "the request ended early"}, 400)


def _behind_token(app: ASGIApp, token: str) -> ASGIApp:
    expected = f"Bearer {token}".encode()

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope["headers"]).get(b"authorization", b"")
        if hmac.compare_digest(given, expected):
            await app(scope, receive, send)
        else:
            error = {"error": "send the session's token as `Authorization: Bearer TOKEN`"}
            await _json(error, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guarded
