"""Check 2: a tool call comes back parsed, and its result can go back in."""

import re
from dataclasses import replace

from loopd_check.client import Client
from loopd_check.documents import dig, parse
from loopd_check.errors import OVERFLOW, Refused, SelfTestError, ToolCall, quote
from loopd_check.prompts import READ_HOSTNAME, TOOL, Request, exchange
from loopd_check.stream import Call, Reply

# How the model families write a call.
_MARKUP = re.compile(
    r"<[|｜]?(\w+:)?tool.?call|\[TOOL_(CALLS|REQUEST)|<function[=_ ]|<\|python_tag\|>"
    rf"""|to=functions\.|["']name["']\s*:\s*["']{TOOL}|\[{TOOL}\(""",
    re.IGNORECASE,
)
_JSON_TYPES = {dict: "an object", list: "an array", bool: "a boolean"}

WEAK_MODEL = "The cause is the model, not the server. Use a model that is better with tools."


def check(client: Client) -> Reply:
    reply = ask_for_call(client, READ_HOSTNAME)
    check_results_kept(client, READ_HOSTNAME, replace(reply, calls=reply.calls[:1]))
    return reply


def ask_for_call(client: Client, request: Request) -> Reply:
    """The reply to `request`, which is known to start with a good call."""
    parse_tools = client.server.kind.parse_tools
    try:
        reply = client.chat(request)
    except Refused as error:
        if not (error.blames_request and re.search("(?i)tool|jinja|pars", error.said)):
            raise
        reason = f"the server refuses tools: {quote(error.said, 200)}"
        raise ToolCall(reason, parse_tools) from None
    if reply.finish != "tool_calls":
        finish = quote(reply.finish) if reply.finish else "missing"
        reason = f"the finish reason is {finish}, not 'tool_calls'"
        raise ToolCall(reason, *_why_no_call(client, request, reply))
    if not reply.calls:
        raise ToolCall(
            "the reply holds no call", "The server announced one, and lost it.", parse_tools
        )
    check_call(client, reply.calls[0])
    return reply


def check_call(client: Client, call: Call) -> None:
    if not call.name:
        raise ToolCall("the call has no name", "The server lost it in the stream.", update(client))
    if call.name != TOOL:
        reason = f"the call is to {quote(call.name)}, not '{TOOL}'"
        if TOOL in call.name:
            parse_tools = client.server.kind.parse_tools
            raise ToolCall(reason, "The server left other text in the name.", parse_tools)
        raise ToolCall(reason, "It was offered no such tool.", WEAK_MODEL)
    if not isinstance(call.arguments, str):
        reason = f"the arguments are {_JSON_TYPES.get(type(call.arguments), 'a number')}"
        cause = "The server does not encode them as the API demands, which breaks agents."
        raise ToolCall(f"{reason}, not a string", cause, update(client))
    arguments = parse(call.arguments)
    if arguments is None and call.arguments.strip() != "null":
        reason = f"the arguments are not JSON: {quote(call.arguments)}"
        if len(call.ids) > 1:
            raise ToolCall(
                reason, "The server streams several calls under one index.", update(client)
            )
        cause = "Either the server's parser broke them, or it passed on the model's mistake."
        raise ToolCall(reason, cause, client.server.kind.parse_tools)
    if dig(arguments, str, "path") is None:
        reason = f"the arguments have no string 'path': {quote(call.arguments)}"
        raise ToolCall(reason, "The call was parsed, but ignores the tool's schema.", WEAK_MODEL)


def check_results_kept(client: Client, request: Request, reply: Reply) -> None:
    """Prove, where that takes no inference, that the calls' results would reach the model."""
    results = [f"boxmaker-result-{number}-kept" for number in range(len(reply.calls))]
    try:
        prompt = client.render(request.then(*exchange(reply, *results)))
    except Refused as error:
        raise result_rejected(client, error) from None
    if prompt is not None and not all(result in prompt for result in results):
        raise result_dropped(client)


def result_rejected(client: Client, error: Refused) -> SelfTestError:
    if not error.blames_request or OVERFLOW.search(error.said):
        return error
    return ToolCall(
        "the template rejects the tool's result",
        "An agent would fail on its second request. The server said:",
        f"  {quote(error.said[-300:], 300)}",
        _better_template(client),
    )


def result_dropped(client: Client) -> ToolCall:
    return ToolCall(
        "the template drops the tool's result",
        "The model would never see what its tools return.",
        _better_template(client),
    )


def cut_short(reply: Reply) -> list[str]:
    doing = "thinking" if reply.reasoning and not reply.content else "writing"
    return [
        f"The model was still {doing} when it ran out of tokens or of context.",
        "Give it more context, limit its reasoning on the server, or use another model.",
    ]


def update(client: Client) -> str:
    return f"Update {client.server.kind.name}, and check any proxy in front of it."


def _better_template(client: Client) -> str:
    return f"Give the server a template that supports tools ({client.server.kind.set_template})."


def _why_no_call(client: Client, request: Request, reply: Reply) -> list[str]:
    kind = client.server.kind
    if reply.calls and reply.finish != "length":
        return [
            "The server parsed a call but did not say so, and agents go by the finish reason.",
            update(client),
        ]
    offered = bool(reply.calls) or client.shows(TOOL, request, replace(request, tools=()))
    if offered is False:
        return ["The template drops the tools: the model never saw them.", _better_template(client)]
    if reply.finish != "length":
        for place, text in [("reply", reply.content), ("reasoning", reply.reasoning)]:
            if found := _MARKUP.search(text):
                return [
                    f"The model made the call, but the server left it unparsed in the {place}:",
                    f"  {quote(text[found.start() :])}",
                    kind.parse_tools,
                ]
    if reply.finish == "length":
        return cut_short(reply)
    said = f"  {quote(reply.content)}"
    if offered is None:
        return [
            "Either the model declined or the template drops the tools. The model said:",
            said,
            kind.parse_tools,
        ]
    return ["The tools are in the prompt, and the model declined to call one:", said, WEAK_MODEL]
