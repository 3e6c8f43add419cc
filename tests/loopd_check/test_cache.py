import pickle
import time

import pytest

from loopd_check import CacheMiss, Infer
from loopd_check.cache import judge
from loopd_check.stream import Reply
from tests.loopd_check.harness import advice, failure, gate
from tests.support.inference import appending_template, timings


def script_counts(server, *counts):
    """The prompt and cached tokens of each request after the tool call."""
    remaining = iter([(100, 0), *counts])
    server.counts = lambda *_: timings(*next(remaining))


@pytest.mark.parametrize(
    ("expected", "got", "verdict"),
    [
        (30, 31, "hit"),
        (30, 32, "hit"),
        (30, 33, "stale"),
        (30, 22, "hit"),
        (30, 21, "loss"),
        (30, 0, "loss"),
        (5, 0, "loss"),
        (30, None, "uncounted"),
        (None, 30, "uncounted"),
    ],
)
def test_the_rule(expected, got, verdict):
    assert judge(Reply(prompt=expected, predicted=2), Reply(cached=got)) == verdict


def test_a_loss_fails_with_the_numbers_of_a_longer_fresh_try(server, no_pause):
    script_counts(server, (30, 10), (45, 0), (170, 10), (185, 0))
    error = failure(server, CacheMiss)
    assert (str(error), error.expected, error.got) == ("cache miss: expected 170, got 0", 170, 0)
    assert "The server is the cause" in advice(error)
    assert "--no-cache-prompt" in advice(error)


def test_the_second_try_is_long_and_never_the_same(server, no_pause):
    server.caches = False
    for _ in range(2):
        failure(server, CacheMiss)
    one, other = (server.chats[i]["messages"][1]["content"] for i in (3, 8))
    assert one != other
    assert len(one.split()) > 80


def test_a_hybrid_model_that_loses_only_a_short_prompt_passes(server):
    script_counts(server, (34, 0), (50, 0), (114, 0), (130, 110))
    assert gate(server) == []
    assert len(server.chats) == 5


def test_a_hit_from_an_earlier_run_is_no_pass(server, no_pause):
    script_counts(server, (35, 34), (52, 51), (170, 6), (187, 6))
    assert failure(server, CacheMiss).got == 6


def test_a_partial_loss_points_to_another_client(server, no_pause):
    script_counts(server, (30, 0), (45, 18), (170, 0), (185, 18))
    assert "Another client" in advice(failure(server, CacheMiss))


def test_a_changing_prefix_is_shown_where_the_prompts_part(server, no_pause):
    server.template = lambda body: f"Turn {len(body['messages'])}. {appending_template(body)}"
    remedy = failure(server, CacheMiss).remedy
    assert "The template is the cause" in remedy
    assert "turn 1: 'Turn 2. <system>" in remedy
    assert "turn 2: 'Turn 4. <system>" in remedy


def test_a_clock_fails_however_fast_the_server_is(server):
    server.pin_template("{{ strftime_now('%H:%M:%S') }}")
    server.template = lambda body: f"{int(time.time())} {appending_template(body)}"
    assert "The template is the cause" in advice(failure(server, CacheMiss))


def test_a_retried_turn_does_not_count_its_own_cache(server, no_pause):
    server.template = lambda body: f"Turn {len(body['messages'])}. {appending_template(body)}"

    def hang_up_on_the_last_turn(body):
        answer = server.chat(body)
        return None if len(server.chats) == 5 else answer

    server.routes["/v1/chat/completions"] = hang_up_on_the_last_turn
    assert failure(server, CacheMiss).got < 8


def test_absent_timings_are_neither_a_pass_nor_a_loss(server):
    server.counts = lambda *_: {}
    assert "no timings.cache_n" in str(failure(server, Infer))


def test_an_error_can_be_sent_to_another_process():
    error = pickle.loads(pickle.dumps(CacheMiss(30, 0, "Why.")))
    assert (str(error), error.got, error.remedy) == ("cache miss: expected 30, got 0", 0, "Why.")


def test_a_server_that_counts_every_prompt_as_cached_does_not_pass(server):
    server.caches, server.counts = False, lambda prompt, _: timings(prompt, prompt - 1)
    assert str(failure(server, Infer)).endswith("counts a new prompt as cached")
