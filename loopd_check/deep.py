"""The steps of --deep: what an agent does beyond its first call. Each may return a note."""

import random
from dataclasses import replace

from loopd_check import cache, toolcall
from loopd_check.client import Client
from loopd_check.errors import CacheMiss, Refused, ToolCall, quote
from loopd_check.prompts import READ_HOSTNAME, SYSTEM, exchange, filler, reading, user
from loopd_check.stream import Reply

_LONG = 800
_FILES = 4


def result_turn(client: Client, called: Reply) -> None:
    """The model answers from the result of the call that it made in check 2."""
    called = replace(called, calls=called.calls[:1])
    # Two markers, so that the verdict does not hang on one that the model stumbles over.
    for marker in map(str, random.sample(range(10_000, 100_000), 2)):
        request = READ_HOSTNAME.then(*exchange(called, f"workshop-{marker}"))
        try:
            reply = client.chat(request)
        except Refused as error:
            raise toolcall.result_rejected(client, error) from None
        if marker in reply.content:
            return
    shown = client.shows(marker, request, READ_HOSTNAME.then(*exchange(called, "-")))
    if shown is False:
        raise toolcall.result_dropped(client)
    reason = "the model did not repeat the tool's result"
    if reply.finish == "length":
        raise ToolCall(reason, *toolcall.cut_short(reply))
    did = "It made another call." if reply.calls else f"It said {quote(reply.content)}."
    doubt = "Either the template drops the result, or the model is too weak. Try another of each."
    raise ToolCall(
        reason,
        f"The result was 'workshop-{marker}'. {did}",
        f"The result is in the prompt. {toolcall.WEAK_MODEL}" if shown else doubt,
    )


def thinking_call(client: Client) -> str | None:
    request = replace(READ_HOSTNAME, thinking=True, max_tokens=2048)
    reply = toolcall.ask_for_call(client, request)
    toolcall.check_results_kept(client, request, reply)
    return None if reply.reasoning else "Thinking was on, but no reasoning came with the call."


def parallel_calls(client: Client) -> str | None:
    question = user("Read both /etc/hostname and /etc/timezone. Make the two calls at once.")
    request = replace(READ_HOSTNAME, messages=(SYSTEM, question), parallel=True)
    reply = toolcall.ask_for_call(client, request)
    for call in reply.calls[1:]:
        toolcall.check_call(client, call)
    advice = (
        "The cause is the server: agents need an id to match each result to its call.",
        toolcall.update(client),
    )
    if not all(call.ids for call in reply.calls):
        raise ToolCall("a call has no id", *advice)
    if len({call.ids[0] for call in reply.calls}) < len(reply.calls):
        raise ToolCall("two calls have the same id", *advice)
    toolcall.check_results_kept(client, request, reply)
    if len(reply.calls) == 1:
        return "Parallel calls are unproved: the model made one call where two were asked."
    return None


def long_conversation(client: Client) -> str | None:
    try:
        return cache.prove(client, _agent_at_work, _LONG)
    except CacheMiss:
        # As in check 3, one loss may be another client's doing.
        return cache.prove(client, _agent_at_work, _LONG)


def slow_clock(client: Client) -> str | None:
    """A clock that no short pause can expose."""
    if cache.prints_time(client, "MRHI"):
        return "The template prints the time of day: the cache is lost when that changes."
    return None


def _agent_at_work(tokens: int) -> cache.Conversation:
    task = user(f"Read the notes of job {filler(0)}, one by one.")
    opening = replace(READ_HOSTNAME, messages=(SYSTEM, task), max_tokens=1)
    # The markup of each call and result takes its share of the tokens.
    words = max(tokens // _FILES - 60, 1)
    for number in range(_FILES):
        opening = opening.then(*reading(f"/notes/{number}.txt", filler(words)))
    following = opening.then(*reading("/notes/last.txt", "The end."))
    return cache.Conversation(opening, lambda _: following, pause=cache.TICK)
