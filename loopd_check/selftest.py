"""The gate: the checks in their order, stopping at the first failure."""

from collections.abc import Callable, Sequence

from loopd_check import cache, identity, schemas, toolcall
from loopd_check import deep as deeper
from loopd_check.client import Client
from loopd_check.prompts import Json


def run(
    client: Client,
    on_step: Callable[[str], object],
    *,
    deep: bool = False,
    tools: Sequence[Json] = (),
    identity_only: bool = False,
) -> list[str]:
    """Tell `on_step` each check's name as it starts, and raise SelfTestError if one fails.

    Returns notes on what passed on weaker evidence; with llama-server, only `deep` has any.
    """
    on_step("server matches config")
    identity.check(client, in_use=identity_only)
    if identity_only:
        return []
    retries = client.connection.retries
    on_step("tool call round trip")
    called = toolcall.check(client)
    on_step("turn 2 cache hit")
    notes = [cache.check(client)]
    if deep:
        on_step("tool result turn")
        deeper.result_turn(client, called)
        on_step("tool call with thinking on")
        notes.append(deeper.thinking_call(client))
        on_step("call ids and parallel calls")
        notes.append(deeper.parallel_calls(client))
        on_step("long conversation cache hit")
        notes += [deeper.long_conversation(client), deeper.slow_clock(client)]
    if tools:
        on_step("tool schemas accepted")
        schemas.check(client, tools)
    if client.connection.retries != retries:
        # It may have been restarted meanwhile, and as something else.
        identity.check(client, in_use=False)
    return [note for note in notes if note]
