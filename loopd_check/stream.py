"""A streamed chat reply, put together the way an agent would."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from loopd_check.documents import complaint, dig
from loopd_check.errors import Dropped, Garbled, Refused

_FIELDS = ("", "data", "error", "event", "id", "retry")
_DONE = "[DONE]"


@dataclass
class Call:
    # More than one id means that the server sent several calls under one index.
    ids: list[str] = field(default_factory=list)
    name: str = ""
    arguments: Any = ""


@dataclass
class Reply:
    content: str = ""
    reasoning: str = ""
    # Servers differ in what they call the reasoning, and read it back under the same name.
    reasoning_key: str = "reasoning_content"
    calls: list[Call] = field(default_factory=list)
    finish: str | None = None
    # Token counts. None is "not reported", which is not zero.
    prompt: int | None = None
    cached: int | None = None
    predicted: int | None = None
    first_token_seconds: float = field(default=0, compare=False)


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = None


class _CallDelta(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(msgspec.Struct):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_CallDelta] | None = None


class _Choice(msgspec.Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: Any = None
    timings: Any = None
    error: Any = None


def read_reply(chunks: Iterable[bytes], sent: float = 0) -> Reply:
    reply = Reply()
    calls: dict[int, Call] = {}
    for data in _events(chunks):
        if data.strip() == _DONE:
            return reply
        chunk = _decode(data)
        for choice in chunk.choices or []:
            _add(reply, calls, choice.delta or _Delta())
            reply.finish = choice.finish_reason or reply.finish
        if not reply.first_token_seconds and (
            reply.content or reply.reasoning or reply.calls or reply.finish
        ):
            reply.first_token_seconds = time.monotonic() - sent
        _count(reply, chunk)
    # Not every server says that it is done, but the counts come last.
    if reply.finish and reply.prompt is not None:
        return reply
    raise Dropped(
        "the stream ended before the reply was complete",
        "The server may have crashed, or a proxy may have cut it off: see their logs.",
    )


def _decode(data: str) -> _Chunk:
    try:
        chunk = msgspec.json.decode(data, type=_Chunk)
    except msgspec.ValidationError as error:
        raise Garbled("the stream holds a malformed chunk", str(error)) from None
    except msgspec.DecodeError, RecursionError:
        raise Garbled("the stream holds something that is not JSON", data) from None
    if chunk.error:
        raise Refused(dig(chunk.error, int, "code") or 500, complaint(data))
    return chunk


def _add(reply: Reply, calls: dict[int, Call], delta: _Delta) -> None:
    reply.content += delta.content or ""
    reply.reasoning += delta.reasoning_content or delta.reasoning or ""
    if delta.reasoning and not delta.reasoning_content:
        reply.reasoning_key = "reasoning"
    for position, part in enumerate(delta.tool_calls or []):
        index = position if part.index is None else part.index
        if index not in calls:
            calls[index] = Call()
            reply.calls.append(calls[index])
        call, function = calls[index], part.function or _Function()
        if part.id and call.ids[-1:] != [part.id]:
            call.ids.append(part.id)
        # Some servers repeat the name with every fragment.
        if function.name and function.name != call.name:
            call.name += function.name
        if isinstance(call.arguments, str) and function.arguments is not None:
            fragment = function.arguments
            call.arguments = call.arguments + fragment if isinstance(fragment, str) else fragment


def _count(reply: Reply, chunk: _Chunk) -> None:
    cached, fresh = dig(chunk.timings, int, "cache_n"), dig(chunk.timings, int, "prompt_n")
    if cached is not None and fresh is not None:
        reply.prompt, reply.cached = cached + fresh, cached
        reply.predicted = dig(chunk.timings, int, "predicted_n")
    elif (prompt := dig(chunk.usage, int, "prompt_tokens")) is not None:
        reply.prompt, reply.predicted = prompt, dig(chunk.usage, int, "completion_tokens")
        if (cached := dig(chunk.usage, int, "prompt_tokens_details", "cached_tokens")) is not None:
            reply.cached = cached


def _events(chunks: Iterable[bytes]) -> Iterator[str]:
    """The data of each server-sent event."""
    data: list[str] = []
    began = False
    for line, whole in _lines(chunks):
        name, _, value = line.removeprefix("\ufeff").partition(":")
        if not began and name not in _FIELDS and (whole or not "data".startswith(name)):
            raise Garbled("the reply is not an event stream", line)
        began = began or bool(line)
        if not whole and value.strip() != _DONE:
            break
        if name == "data":
            data.append(value.removeprefix(" "))
        elif name == "error":
            # How older llama-servers report a failure in mid-stream.
            data.append(f'{{"error": {value}}}')
        elif not line:
            if any(data):
                yield "\n".join(data)
            data = []
    if any(data):
        yield "\n".join(data)


def _lines(chunks: Iterable[bytes]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it was ended. Only CR and LF end one, unlike in str.splitlines."""
    line = bytearray()
    after_cr = False
    for chunk in chunks:
        for piece in chunk.splitlines(keepends=True):
            rest_of_crlf, after_cr = after_cr and piece == b"\n", piece.endswith(b"\r")
            line += piece.rstrip(b"\r\n")
            if piece.endswith((b"\r", b"\n")) and not rest_of_crlf:
                yield line.decode(errors="replace"), True
                line.clear()
    if line:
        yield line.decode(errors="replace"), False
