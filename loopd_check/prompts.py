"""What the gate says to the model."""

import json
import random
from dataclasses import dataclass, replace
from typing import Any

from loopd_check.stream import Call, Reply

Json = dict[str, Any]

SYSTEM = {"role": "system", "content": "You are Boxmaker, a careful personal agent."}
TOOL = "read_file"
READ_FILE = {
    "type": "function",
    "function": {
        "name": TOOL,
        "description": "Read a text file and return its contents.",
        "parameters": {
            "type": "object",
            "properties": {"path": {"type": "string", "description": "Absolute path"}},
            "required": ["path"],
        },
    },
}

# Each is one token in the common vocabularies.
_WORDS = "box table river stone paper road house field light door tree water book town hill key"


@dataclass(frozen=True)
class Request:
    messages: tuple[Json, ...]
    tools: tuple[Json, ...] = ()
    # Room for a model that thinks although it was told not to.
    max_tokens: int = 512
    thinking: bool = False
    parallel: bool = False

    def then(self, *messages: Json) -> Request:
        return replace(self, messages=(*self.messages, *messages))


def user(text: str) -> Json:
    return {"role": "user", "content": text}


READ_HOSTNAME = Request(
    (SYSTEM, user("Read /etc/hostname and tell me what it says.")), tools=(READ_FILE,)
)


def exchange(reply: Reply, *results: str) -> list[Json]:
    """`reply` as history, then the results of its calls, as far as there are any.

    What is absent is left out: servers reject a null reasoning and an empty list of calls.
    """
    message: Json = {"role": "assistant", "content": reply.content}
    if reply.reasoning:
        message[reply.reasoning_key] = reply.reasoning
    ids = [call.ids[0] if call.ids else _call_id() for call in reply.calls]
    if reply.calls:
        message["tool_calls"] = [
            {"id": id_, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for id_, c in zip(ids, reply.calls, strict=True)
        ]
    answers = zip(ids, results, strict=False)
    return [message, *({"role": "tool", "tool_call_id": i, "content": r} for i, r in answers)]


def reading(path: str, contents: str) -> list[Json]:
    """A made-up call of the tool, and its result."""
    call = Call(name=TOOL, arguments=json.dumps({"path": path}))
    return exchange(Reply(calls=[call]), contents)


def filler(tokens: int) -> str:
    """Text that no cache has seen."""
    return " ".join([_call_id(), *random.choices(_WORDS.split(), k=tokens)])


def _call_id() -> str:
    # Mistral's templates demand nine letters and digits.
    return f"{random.getrandbits(36):09x}"
