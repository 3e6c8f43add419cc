"""Check 1: the server is the one that the config describes."""

import shlex

from loopd_check.client import Client
from loopd_check.config import Config, Endpoint
from loopd_check.errors import Hash, Infer, Mismatch, SelfTestError
from loopd_check.kinds import LLAMA
from loopd_check.servers import Server

# llama-server rounds each slot's context up to a multiple of this.
_CONTEXT_STEP = 256


def check(client: Client, in_use: bool) -> None:
    server, config = client.identify(in_use), client.config
    expect = config.expect
    template = expect.template_sha256 and expect.template_sha256.lower()
    for what, key, expected, got in [
        ("chat template sha256", "template_sha256", template, server.template_sha256),
        ("context per slot", "n_ctx", expect.n_ctx, server.n_ctx),
        ("slot count", "slots", expect.slots, server.slots),
    ]:
        if expected == got:
            continue
        if got is None:
            raise _unreported(server, what, key)
        if expected is None:
            raise Mismatch(
                what,
                f"{key} under [expect]",
                got,
                "The server reports this value, so the config must pin it. This prints all:",
                _init_command(config.infer),
            )
        raise Mismatch(
            what,
            expected,
            got,
            "If nobody has edited the config, the server has changed since it was pinned.",
            _restore(config, server, key),
            "If you meant the change, replace the config with what this prints:",
            _init_command(config.infer),
        )
    main = config.slots.main
    if server.slots is not None and main >= server.slots:
        raise Mismatch(
            "slot count",
            f"more than slots.main ({main})",
            server.slots,
            "Slots count from 0, and the server would silently use another one. Set main "
            f"under [slots] to {server.slots - 1} or less.",
        )


def _restore(config: Config, server: Server, key: str) -> str:
    if key == "template_sha256":
        return f"Restore the model file, the server's version or {server.kind.set_template}."
    n_ctx, slots = config.expect.n_ctx, config.expect.slots or server.slots or 1
    if server.kind is LLAMA and n_ctx % _CONTEXT_STEP:
        return f"No -c gives {n_ctx}: a slot's context is a multiple of {_CONTEXT_STEP}."
    return server.kind.resize.format(n_ctx=n_ctx, slots=slots, total=n_ctx * slots)


def _unreported(server: Server, what: str, key: str) -> SelfTestError:
    kind = server.kind
    error = Hash if key == "template_sha256" else Infer
    if error is Hash and kind.template_flag:
        return Hash(
            f"{what}: {kind.name} reports it only with {kind.template_flag}",
            "A pinned value that cannot be read is not a pass. Start it with that flag.",
        )
    return error(
        f"{what}: this {kind.name} does not report it",
        f"A pinned value that cannot be read is not a pass. Either {key} was pinned on another "
        "kind of server, or this one is too old. `loopd init` pins only what it reports.",
    )


def _init_command(endpoint: Endpoint) -> str:
    words = ["loopd", "init", "--socket" if endpoint.socket else "--url", endpoint.address]
    if endpoint.model:
        words += ["--model", endpoint.model]
    if endpoint.api_key_env:
        words += ["--api-key-env", endpoint.api_key_env]
    return f"  {shlex.join(words)}"
