import hashlib

import pytest

from loopd_check import Hash, Infer, Mismatch
from tests.loopd_check.harness import advice, failure, gate
from tests.support.inference import CHAT


def test_differences_are_reported_in_order_and_no_prompt_is_sent(server):
    healthy = dict(server.props)
    server.props |= {
        "chat_template": "ünknown",
        "default_generation_settings": {"n_ctx": 4096},
        "total_slots": 4,
    }
    other = hashlib.sha256("ünknown".encode()).hexdigest()
    for key, difference in {
        "chat_template": ("chat template sha256", server.expect["template_sha256"], other),
        "default_generation_settings": ("context per slot", 2048, 4096),
        "total_slots": ("slot count", 2, 4),
    }.items():
        error = failure(server, Mismatch)
        assert (error.what, error.expected, error.got) == difference
        assert str(error) == "{}: expected {}, got {}".format(*difference)
        assert "the server has changed" in advice(error)
        assert f"loopd init --socket {server.infer['socket']}" in error.remedy
        server.props[key] = healthy[key]
    assert {path for path, _ in server.requests} == {"/props"}


@pytest.mark.parametrize(("n_ctx", "remedy"), [(8192, "-c 16384 -np 2"), (1000, "No -c gives")])
def test_the_remedy_has_the_flags_that_give_the_context(server, n_ctx, remedy):
    server.expect["n_ctx"] = n_ctx
    assert remedy in advice(failure(server, Mismatch))


@pytest.mark.parametrize("key", ["template_sha256", "slots"])
def test_an_omission_does_not_drop_a_check(server, key):
    del server.expect[key]
    assert key in str(failure(server, Mismatch))


@pytest.mark.parametrize(("key", "kind"), [("chat_template", Hash), ("total_slots", Infer)])
def test_a_pinned_value_that_cannot_be_read_is_no_pass(server, key, kind):
    server.props[key] = ["of another type"]
    assert "does not report it" in str(failure(server, kind))


def test_a_template_that_is_not_unicode_cannot_be_hashed(server):
    server.props["chat_template"] = "\ud800"
    assert "cannot be hashed" in str(failure(server, Hash))


def test_a_hash_in_capitals_is_the_same_hash(server):
    server.expect["template_sha256"] = server.expect["template_sha256"].upper()
    assert gate(server) == []


def test_a_server_that_restarts_as_another_in_mid_run_is_no_pass(server):
    def restart(_):
        server.props["total_slots"] = 1
        server.routes[CHAT] = server.chat

    server.routes[CHAT] = restart
    assert str(failure(server, Mismatch)) == "slot count: expected 2, got 1"


def test_a_main_slot_that_the_server_would_wrap_is_refused(server):
    assert "slots.main (2)" in str(failure(server, Mismatch, main=2))
    assert server.chats == []
