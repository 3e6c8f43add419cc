"""Routers and the other servers, scripted to report what each of them does."""

import itertools
import tomllib

import pytest

from loopd_check import CacheMiss, Hash, Infer, Mismatch, cache
from loopd_check.config import Endpoint
from loopd_check.pin import pin
from tests.loopd_check.harness import advice, failure, gate
from tests.support.inference import CHAT, TEMPLATE, refusal


def listing(*names, **fields):
    return lambda _: {"object": "list", "data": [{"id": name, **fields} for name in names]}


def usage(block=None):
    """Counts in OpenAI's form. Cached tokens come in whole blocks, or not at all."""

    def counts(prompt, cached):
        details = block and {"cached_tokens": cached - cached % block}
        totals = {"prompt_tokens": prompt, "completion_tokens": 2}
        return {"usage": totals | {"prompt_tokens_details": details}}

    return counts


def become(server, routes, counts, model=None):
    """Turn into another kind of server, and return what `loopd init` pins of it."""
    server.routes, server.counts = {CHAT: server.chat, **routes}, counts
    config = tomllib.loads(pin(Endpoint(**server.infer, model=model)))
    server.infer, server.expect = config["infer"], config["expect"]
    return server.expect


def vllm(server, counts, owner="vllm", **routes):
    models = listing("m", owned_by=owner, max_model_len=32768)
    return become(server, {"/v1/models": models, **routes}, counts)


def ollama(server, running_as="m:latest"):
    state = {"context_length": None}

    def load(_):
        state["context_length"] = 4096
        return {"done_reason": "load"}

    routes = {
        "/v1/models": listing("m:latest", "twin:latest"),
        "/api/version": lambda _: {"version": "0.24.0"},
        "/api/show": lambda _: {"template": TEMPLATE, "modelfile": "# m\nFROM /blobs/1\n"},
        "/api/ps": lambda _: {"models": [{"name": running_as, **state}] * any(state.values())},
        "/api/generate": load,
    }
    assert become(server, routes, usage(), "m").keys() == {"template_sha256", "n_ctx"}
    return state


def time_turns(monkeypatch, fresh, second):
    """Set the clock that the cache check reads, so that load on the machine cannot."""
    chat = cache.Client.chat

    def timed(client, request):
        reply = chat(client, request)
        reply.first_token_seconds = second if len(request.messages) > 2 else next(fresh)
        return reply

    monkeypatch.setattr(cache.Client, "chat", timed)


def test_a_router_needs_one_of_its_models(server):
    router = {"role": "router", "default_generation_settings": {"n_ctx": 0}}
    answers = {"/props": router, "/props?model=a%2Fb": server.props}
    server.routes["/props"] = lambda _: answers.get(server.requests[-1][0], refusal(400, "No"))
    server.routes["/v1/models"] = listing("a/b", "c", owned_by="llamacpp")
    error = failure(server, Infer)
    assert str(error) == "this router needs a model's name"
    assert error.remedy.endswith("  a/b\n  c")
    server.infer["model"] = "d"
    assert str(failure(server, Infer)) == "this router has no model 'd'"
    server.infer["model"] = "a/b"
    assert gate(server) == []
    assert {body["model"] for body in server.chats} == {"a/b"}


def test_a_gateway_that_reports_nothing_is_no_pass(server):
    server.routes = {"/v1/models": listing("m")}
    assert "may be a gateway" in advice(failure(server, Infer))


@pytest.mark.parametrize("block", [16, 528, 2096])
def test_vllm_passes_with_whole_blocks(server, block):
    assert vllm(server, usage(block)) == {"n_ctx": 32768}
    assert gate(server) == []
    assert all(body["model"] == "m" and "id_slot" not in body for body in server.chats)
    server.caches = False
    assert "--enable-prefix-caching" in advice(failure(server, CacheMiss))


def test_a_block_left_by_an_earlier_run_is_no_pass(server):
    vllm(server, lambda prompt, _: usage(16)(prompt, 16))
    assert failure(server, CacheMiss).got == 16


@pytest.mark.parametrize(
    ("owner", "flag"),
    [("vllm", "--enable-prompt-tokens-details"), ("sglang", "--enable-cache-report")],
)
def test_an_unreported_cache_names_the_flag(server, owner, flag):
    vllm(server, usage(), owner)
    assert flag in str(failure(server, Infer))


def test_an_unreported_template_names_the_flag(server):
    info = {"/tokenizer_info": lambda _: {"chat_template": TEMPLATE}}
    assert "template_sha256" in vllm(server, usage(16), **info)
    del server.routes["/tokenizer_info"]
    assert "--enable-tokenizer-info-endpoint" in str(failure(server, Hash))


@pytest.mark.parametrize("running_as", ["m:latest", "twin:latest"])
def test_ollama_passes_on_a_clear_speed_up_labelled_as_timing(server, monkeypatch, running_as):
    ollama(server, running_as)
    time_turns(monkeypatch, itertools.repeat(0.9), 0.07)
    assert gate(server) == ["The cache was judged by timing: 900 ms fresh, 70 ms on turn 2."]


@pytest.mark.parametrize(
    ("fresh", "second"),
    [([0.9], 0.5), ([0.01], 0.001), ([9, 0.1], 0.1)],
    ids=["slight", "within noise", "one slow turn"],
)
def test_an_unclear_speed_up_is_no_pass(server, monkeypatch, fresh, second):
    ollama(server)
    time_turns(monkeypatch, itertools.cycle(fresh), second)
    assert "cache not shown by timing" in str(failure(server, Infer))


def test_ollama_is_judged_by_the_context_that_a_chat_would_get(server):
    state = ollama(server)
    state["context_length"] = server.expect["n_ctx"] = 8192
    # Beside live agents nothing may be loaded again.
    assert gate(server, identity_only=True) == []
    assert state["context_length"] == 8192
    error = failure(server, Mismatch)
    assert (error.got, server.chats) == (4096, [])
    assert "OLLAMA_CONTEXT_LENGTH=8192" in error.remedy


def test_lm_studio_reports_only_a_loaded_model(server, monkeypatch):
    loaded = [{"id": "m", "config": {"context_length": 8192, "parallel": 4}}]
    routes = dict.fromkeys(["/props", "/api/version"], lambda _: {"error": "Unexpected endpoint"})
    routes["/v1/models"] = listing("m")
    routes["/api/v1/models"] = lambda _: {"models": [{"key": "m", "loaded_instances": loaded}]}
    assert become(server, routes, usage()) == {"n_ctx": 8192, "slots": 4}
    time_turns(monkeypatch, itertools.repeat(0.9), 0.07)
    assert "by timing" in gate(server)[0]
    loaded.clear()
    assert "lms load m" in failure(server, Infer).remedy
