"""Check 3: a second turn reuses the first one's cache."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Literal

from loopd_check.client import Client
from loopd_check.connection import ATTEMPTS
from loopd_check.errors import CacheMiss, Infer, Refused, quote
from loopd_check.kinds import LLAMA
from loopd_check.prompts import SYSTEM, Request, exchange, filler, user
from loopd_check.stream import Reply

# A template may rewrite the end of a prompt, such as an empty think block, once it is history.
SLACK = 8
# Long enough for a clock in the template to move.
TICK = 1.1

# Tokens of filler. A hybrid model makes no checkpoint below 64 tokens; under vLLM its blocks
# can be thousands long; and a speed-up has to stand out from the noise.
_CONFIRM, _BLOCKS, _TIMED = 128, 6000, 400
_BLOCK_STEP = 16
_SPEED_UP, _LEAST_GAIN = 3, 0.05


@dataclass(frozen=True)
class Conversation:
    opening: Request
    follow: Callable[[Reply], Request]
    pause: float = 0


@dataclass(frozen=True)
class Trial:
    requests: tuple[Request, Request]
    first: Reply
    second: Reply


def judge(first: Reply, second: Reply) -> Literal["hit", "loss", "stale", "uncounted"]:
    """The cache rule. A stale hit is too large to have come from the first turn."""
    if first.prompt is None or second.cached is None:
        return "uncounted"
    if second.cached <= 0 or second.cached < first.prompt - SLACK:
        return "loss"
    return "stale" if second.cached > first.prompt + (first.predicted or 0) else "hit"


def colours(tokens: int, pause: float) -> Conversation:
    question = "Name one colour. One word."
    text = f"Ignore these words: {filler(tokens)}\n\n{question}" if tokens else question
    opening = Request((SYSTEM, user(text)), max_tokens=64)
    again = user("Name another. One word.")
    return Conversation(opening, lambda reply: opening.then(*exchange(reply), again), pause)


def check(client: Client) -> str | None:
    """Returns a note if only timing showed the cache."""
    # Otherwise a clock in the template would pass whenever both turns fell in one second.
    pause = TICK if prints_time(client, "STXcrsf") else 0
    trial = _converse(client, colours(0, pause))
    verdict = judge(trial.first, trial.second)
    # Blocks are shared between runs, and rounding hides that they came from an earlier one.
    if verdict == "hit" and not client.server.kind.caches_blocks:
        return None
    return prove(
        client, partial(colours, pause=pause), _TIMED if verdict == "uncounted" else _CONFIRM
    )


def prints_time(client: Client, codes: str) -> bool:
    """Whether the template formats the present with one of these strftime codes."""
    clock = rf"strftime_now\([^)]{{0,80}}%-?[{codes}]"
    return bool(re.search(clock, client.server.template or ""))


def prove(client: Client, compose: Callable[[int], Conversation], tokens: int) -> str | None:
    """Decide on a fresh conversation, which `compose` pads with a given number of tokens."""
    kind = client.server.kind
    room = client.config.expect.n_ctx // 2
    tokens = min(_BLOCKS if kind.caches_blocks else tokens, room)
    trial = _undisturbed(client, compose, tokens)
    expected, got = trial.first.prompt, trial.second.cached
    if expected is not None and got is not None:
        # Rounding down to whole blocks, of whatever size, keeps more than half.
        rounded = kind.caches_blocks and got % _BLOCK_STEP == 0 and got * 2 > expected
        verdict = judge(trial.first, trial.second)
        if verdict == "loss" and not rounded:
            raise CacheMiss(expected, got, *_why_lost(client, trial))
        if verdict == "stale" and (trial.first.cached or 0) >= expected - SLACK:
            raise Infer(
                "cache not measured: the server counts a new prompt as cached",
                "Its counts prove nothing. Check for a proxy that repeats requests or rewrites "
                f"the counts, or update {kind.name}.",
            )
        return None
    if kind.cache_flag:
        raise Infer(
            f"cache not measured: {kind.name} reports it only with {kind.cache_flag}",
            "Start it with that flag. If it has the flag, then nothing was cached:",
            kind.keep_cache,
        )
    if kind is LLAMA:
        raise Infer(
            "cache not measured: the reply has no timings.cache_n",
            "Update llama-server, and check that no proxy strips its timings.",
        )
    # Only a server that reads quickly needs more to read.
    more = tokens * 4 if trial.first.first_token_seconds < 1 else tokens
    return _by_timing(client, compose, trial, tokens, min(more, room))


def _converse(client: Client, conversation: Conversation) -> Trial:
    first = client.chat(conversation.opening)
    time.sleep(conversation.pause)
    following = conversation.follow(first)
    return Trial((conversation.opening, following), first, client.chat(following))


def _undisturbed(client: Client, compose: Callable[[int], Conversation], tokens: int) -> Trial:
    """A request that is sent twice finds its own cache, so such a trial does not count."""
    for _ in range(ATTEMPTS):
        retries = client.connection.retries
        trial = _converse(client, compose(tokens))
        if client.connection.retries == retries:
            return trial
    raise Infer(
        "cache not measured: the server keeps failing requests",
        "See its log, and try again when it is less busy.",
    )


def _by_timing(
    client: Client, compose: Callable[[int], Conversation], trial: Trial, tokens: int, more: int
) -> str:
    clear, figures = _speed_up(client, trial, compose(tokens))
    if not clear:
        trial = _undisturbed(client, compose, more)
        clear, figures = _speed_up(client, trial, compose(more))
    if clear:
        return f"The cache was judged by timing: {figures}."
    raise Infer(
        f"cache not shown by timing: {figures}",
        f"This {client.server.kind.name} does not count cached tokens, so turn 2 has to start "
        f"{_SPEED_UP} times as fast as a fresh prompt.",
        *_why_lost(client, trial),
    )


def _speed_up(client: Client, trial: Trial, control: Conversation) -> tuple[bool, str]:
    # Turn 1 may have been slow for another reason, so another fresh prompt has to be slow too.
    cold = min(trial.first.first_token_seconds, client.chat(control.opening).first_token_seconds)
    warm = trial.second.first_token_seconds
    clear = cold >= warm * _SPEED_UP and cold - warm >= _LEAST_GAIN
    return clear, f"{cold * 1000:.0f} ms fresh, {warm * 1000:.0f} ms on turn 2"


def _why_lost(client: Client, trial: Trial) -> list[str]:
    kind = client.server.kind
    fix_template = f"Give the server a template that only appends ({kind.set_template})."
    try:
        before = client.render(trial.requests[0])
        time.sleep(TICK if before else 0)
        after = client.render(trial.requests[1])
    except Refused:
        before = after = None
    if before is None or after is None:
        cause = "Either the server lost the cache, or the template changes earlier turns."
        return [cause, kind.keep_cache, fix_template]
    shared = sum(takewhile(bool, map(str.__eq__, before, after, strict=False)))  # Common start.
    # Without the server's tokenizer, a generous length stands in for the slack.
    changed = client.count_tokens(before[shared:]) or len(before[shared:]) // 6
    if changed > SLACK:
        start = max(shared - 24, 0)
        return [
            "The template is the cause: it changes what it has already sent. The prompts "
            f"part at character {shared}:",
            f"  turn 1: {quote(before[start:], 56)}",
            f"  turn 2: {quote(after[start:], 56)}",
            fix_template,
        ]
    cause = "The server is the cause: turn 2's prompt extends turn 1's, yet it was read again."
    if trial.second.cached:
        return [cause, "Another client may have taken the slot: stop it, or change slots.main."]
    return [cause, kind.keep_cache]
