import time

import pytest

from loopd_check import CacheMiss, Infer, ToolCall
from tests.loopd_check.harness import advice, failure, gate
from tests.support.inference import CHAT, able_model, appending_template, call, calls, refusal, says


def after_result(body):
    return body["messages"][-1]["role"] == "tool"


def thinking(body):
    return body["chat_template_kwargs"]["enable_thinking"]


def parallel(body):
    return "parallel_tool_calls" in body


def answer(server, when, reply):
    server.model = lambda body: reply if when(body) else able_model(body)


def test_a_healthy_server_passes_with_a_new_marker_each_time(server, no_pause):
    markers = set()
    for _ in range(3):
        server.requests.clear()
        assert gate(server, deep=True) == []
        markers.add(server.chats[3]["messages"][-1]["content"])
    assert len(markers) > 1


@pytest.mark.parametrize(
    ("when", "reply", "reason", "cause"),
    [
        (after_result, says("localhost"), "did not repeat", "the model, not the server"),
        (after_result, says("The host", "length"), "did not repeat", "Give it more context"),
        (thinking, says("", reasoning_content="<tool_call>"), "finish", "in the reasoning"),
        (parallel, calls(call(id=None)), "a call has no id", "the server"),
        (parallel, calls(call(), call(index=1)), "the same id", "the server"),
        (parallel, calls(call(), call(id="other")), "not JSON", "under one index"),
        (parallel, calls(call(), call("{", id="other", index=1)), "not JSON", "parser"),
    ],
)
def test_faults_that_only_deep_finds(server, when, reply, reason, cause):
    answer(server, when, reply)
    assert gate(server) == []
    error = failure(server, ToolCall, deep=True)
    assert reason in error.reason
    assert cause in advice(error)


def test_a_full_context_is_not_blamed_on_the_template(server):
    full = refusal(400, "request exceeds the available context size")
    server.routes[CHAT] = lambda body: full if after_result(body) else server.chat(body)
    assert "larger context" in advice(failure(server, Infer, deep=True))


def test_one_fumbled_marker_is_no_alarm(server, no_pause):
    answer(server, lambda _: len(server.chats) == 4, says("workshop"))
    assert gate(server, deep=True) == []


def test_a_dropped_result_is_found_without_rendering(server):
    del server.routes["/apply-template"]
    server.template = lambda body: appending_template(body | {"messages": body["messages"][:3]})
    answer(server, after_result, says("localhost"))
    assert "template drops the tool's result" in str(failure(server, ToolCall, deep=True))


def test_a_model_that_makes_one_call_of_two_is_a_note(server, no_pause):
    answer(server, parallel, calls(call()))
    (note,) = gate(server, deep=True)
    assert "the model made one call" in note


def test_the_pause_exposes_a_clock(server):
    def clock_beside_tools(body):
        return f"{int(time.time()) * ('tools' in body)} {appending_template(body)}"

    server.template = clock_beside_tools
    assert gate(server) == []
    assert "The template is the cause" in advice(failure(server, CacheMiss, deep=True))


@pytest.mark.parametrize(("clock", "notes"), [("%d %b %Y", 0), ("%Y-%m-%d %H:%M", 1)])
def test_a_clock_too_slow_for_the_pause_is_a_note(server, no_pause, clock, notes):
    server.pin_template(f'{{{{ strftime_now("{clock}") }}}}')
    assert len(gate(server, deep=True)) == notes
