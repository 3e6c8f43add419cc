import pytest

from loopd_check import Infer, ToolCall
from tests.loopd_check.harness import advice, failure, gate
from tests.support.inference import CHAT, appending_template, call, calls, delta, refusal, says

MARKUP = '<tool_call>\n{"name": "read_file", "arguments": {"path": "/etc/hostname"}}'
THE_MODEL = "The cause is the model, not the server"


@pytest.mark.parametrize(
    ("reply", "reason", "cause"),
    [
        (says(MARKUP), "finish reason is 'stop'", "left it unparsed in the reply"),
        (says("[TOOL_CALLS]read_file{}"), "finish reason is 'stop'", "left it unparsed"),
        (says("", reasoning_content=MARKUP), "finish reason", "unparsed in the reasoning"),
        (says("I cannot."), "finish reason is 'stop'", "the model declined"),
        (says("", "length", reasoning_content="Hm"), "is 'length'", "still thinking"),
        (calls(call('{"pa'), finish="length"), "is 'length'", "ran out of tokens"),
        (calls(call(), finish="stop"), "finish reason is 'stop'", "did not say so"),
        (call(), "finish reason is missing", "did not say so"),
        ([delta("tool_calls")], "holds no call", "lost it"),
        (calls(call(name=None)), "has no name", "lost it"),
        (calls(call(name="cat")), "is to 'cat'", THE_MODEL),
        (calls(call(name="read_file<|end|>")), "not 'read_file'", "other text in the name"),
        (calls(call({"path": "/x"})), "an object, not a string", "does not encode"),
        (calls(call('{"path": "/x"')), "not JSON", "parser"),
        (calls(call('{"path": "/x", "lines": NaN}')), "not JSON", "parser"),
        (calls(call("")), "not JSON", "parser"),
        (calls(call(), call(id="call-1")), "not JSON", "several calls under one index"),
        (calls(call('{"file": "/x"}')), "no string 'path'", THE_MODEL),
        (calls(call('{"path": 7}')), "no string 'path'", THE_MODEL),
        (calls(call('["path"]')), "no string 'path'", THE_MODEL),
        (calls(call("null")), "no string 'path'", THE_MODEL),
    ],
)
def test_each_way_a_call_can_be_wrong(server, reply, reason, cause):
    server.model = lambda _: reply
    error = failure(server, ToolCall)
    assert str(error) == f"tool call: {error.reason}"
    assert reason in error.reason
    assert cause in advice(error)
    assert len(server.chats) == 1


@pytest.mark.parametrize(
    "reply",
    [
        [delta(content="Let me look."), *calls(call())],
        calls(call(id=None)),
        calls(call('{"path": "elsewhere", "lines": 1}')),
        calls(call(), call("broken", name="other", index=1)),
    ],
)
def test_only_the_first_call_has_to_be_good(server, reply):
    able = server.model
    server.model = lambda body: reply if "tools" in body else able(body)
    assert gate(server) == []


@pytest.mark.parametrize("renders", [True, False])
@pytest.mark.parametrize("said", ["I cannot.", MARKUP])
def test_dropped_tools_are_blamed_on_the_template(server, renders, said):
    server.template = lambda body: appending_template({"messages": body["messages"]})
    server.model = lambda _: says(said)
    if not renders:
        del server.routes["/apply-template"]
    assert "template drops the tools" in advice(failure(server, ToolCall))


def test_a_refusal_of_tools_is_not_retried(server):
    server.routes[CHAT] = lambda _: refusal(500, "tools param requires --jinja flag")
    assert "refuses tools" in str(failure(server, ToolCall))
    assert len(server.chats) == 1


def test_a_template_that_drops_the_result(server):
    server.template = lambda body: appending_template(
        body | {"messages": [m for m in body["messages"] if m["role"] != "tool"]}
    )
    assert failure(server, ToolCall).reason == "the template drops the tool's result"


def test_a_template_that_rejects_the_result(server):
    server.routes["/apply-template"] = lambda _: refusal(500, "Jinja: roles must alternate")
    error = failure(server, ToolCall)
    assert error.reason == "the template rejects the tool's result"
    assert "roles must alternate" in error.remedy


def test_a_failing_proxy_is_not_blamed_on_the_template(server):
    server.routes["/apply-template"] = lambda _: refusal(502, "Bad Gateway")
    assert "answered 502" in str(failure(server, Infer))


def test_a_server_that_cannot_render_still_passes(server):
    del server.routes["/apply-template"]
    assert gate(server) == []
    assert len(server.chats) == 3
