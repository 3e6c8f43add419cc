"""--tools: the user's own tool schemas, and which of them the server rejects."""

import bisect
import json
from collections.abc import Sequence
from pathlib import Path

from loopd_check.client import Client
from loopd_check.documents import dig, read_text
from loopd_check.errors import OVERFLOW, InputError, Refused, ToolCall, quote
from loopd_check.prompts import SYSTEM, Json, Request, user

_FORMS = "Give a JSON list of tools, or {\"tools\": [...]}, in OpenAI's, Anthropic's or MCP's form."


def load_tools(path: Path) -> list[Json]:
    """The tools in `path`, in OpenAI's form."""
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}", _FORMS) from None
    places = [(), ("tools",), ("result", "tools")]
    listed = next(filter(None, (dig(document, list, *keys) for keys in places)), None)
    if not listed:
        raise InputError(f"{path} lists no tools", _FORMS)
    tools = []
    for number, tool in enumerate(listed, 1):
        if dig(tool, str, "function", "name"):
            tools.append({"type": "function"} | tool)
        elif dig(tool, str, "name"):
            function = {key: tool[key] for key in ("name", "description", "strict") if key in tool}
            for key in tool.keys() & {"parameters", "input_schema", "inputSchema"}:
                function["parameters"] = tool[key]
            tools.append({"type": "function", "function": function})
        else:
            raise InputError(f"{path}: tool {number} has no name", _FORMS)
    return tools


def check(client: Client, tools: Sequence[Json]) -> None:
    said = _objection(client, tools)
    if said is None:
        return
    if OVERFLOW.search(said):
        raise ToolCall(
            f"the tools do not fit in a context of {client.config.expect.n_ctx} tokens",
            f"  {quote(said, 300)}",
            "Give the server a larger context, or the agent fewer tools.",
        )

    def rejected(some: Sequence[Json]) -> bool:
        objection = _objection(client, some)
        return objection is not None and not OVERFLOW.search(objection)

    # The shortest run from the start that is rejected ends with the culprit. Runs from the
    # start share their cache, and also expose a tool that fails only beside an earlier one.
    last = bisect.bisect(range(len(tools) - 1), False, key=lambda i: rejected(tools[: i + 1]))
    culprit = tools[last]
    alone = _objection(client, [culprit])
    company = "" if alone else " together with the tools before it"
    raise ToolCall(
        f"the server rejects the schema of {quote(culprit['function']['name'])}{company}",
        f"It is tool {last + 1} of {len(tools)}. The server said:",
        f"  {quote(alone or said, 300)}",
        "Every request that offers this tool will fail. Simplify its schema or leave it out, "
        "then run this again: a later tool may fail too.",
    )


def _objection(client: Client, tools: Sequence[Json]) -> str | None:
    try:
        reply = client.chat(Request((SYSTEM, user("Say hello.")), tuple(tools), max_tokens=1))
    except Refused as error:
        if not error.blames_request:
            raise
        return error.said or str(error)
    # Ollama cuts what does not fit, and says nothing.
    if (reply.prompt or 0) >= client.config.expect.n_ctx:
        return "the prompt fills the whole context window"
    return None
