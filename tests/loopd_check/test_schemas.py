import json
from pathlib import Path

import pytest

from loopd_check import InputError, ToolCall
from loopd_check.schemas import load_tools
from tests.loopd_check.harness import failure, gate
from tests.support.inference import CHAT, refusal

SCHEMA = {"type": "object"}
FUNCTION = {"name": "grep", "description": "Sök", "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": {"name": f"t{number}"}} for number in range(33)]


def load(text):
    Path("tools.json").write_bytes(text.encode())
    return load_tools(Path("tools.json"))


def reject(server, rule, said="failed to parse grammar"):
    def chat(body):
        names = {tool["function"]["name"] for tool in body.get("tools", [])}
        return refusal(400, said) if rule(names) else server.chat(body)

    server.routes[CHAT] = chat


@pytest.mark.parametrize(
    "document",
    [
        [{"type": "function", "function": FUNCTION}],
        {"model": "m", "tools": [{"type": "function", **FUNCTION}]},
        [{"name": "grep", "description": "Sök", "input_schema": SCHEMA}],
        {"result": {"tools": [{"name": "grep", "description": "Sök", "inputSchema": SCHEMA}]}},
    ],
)
def test_every_usual_form_is_read(document):
    text = "\ufeff" + json.dumps(document, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert load(text) == [{"type": "function", "function": FUNCTION}]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "is not JSON"),
        ("[" * 100_000, "is not JSON"),
        ("[]", "lists no tools"),
        ('[{"name": "a"}, 7]', "tool 2 has no name"),
        (" " * (1 << 21), "larger than 1 MB"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused(text, error):
    with pytest.raises(InputError, match=error):
        load(text)


def test_accepted_tools_cost_one_request(server):
    assert gate(server, tools=TOOLS) == []
    assert [body["tools"] for body in server.chats[3:]] == [TOOLS]


@pytest.mark.parametrize("culprit", [0, 1, 17, 32])
def test_bisection_names_the_rejected_tool(server, culprit):
    reject(server, lambda names: f"t{culprit}" in names)
    error = failure(server, ToolCall, tools=TOOLS)
    assert error.reason == f"the server rejects the schema of 't{culprit}'"
    assert "failed to parse grammar" in error.remedy
    assert len(server.chats) <= 3 + 8


def test_a_tool_that_fails_only_beside_another(server):
    reject(server, lambda names: {"t3", "t9"} <= names)
    assert "'t9' together with" in str(failure(server, ToolCall, tools=TOOLS))


def test_too_many_tools_are_not_blamed_on_one(server):
    reject(server, lambda names: len(names) > 9, "request exceeds the available context size")
    assert "do not fit in a context of 2048" in str(failure(server, ToolCall, tools=TOOLS))
