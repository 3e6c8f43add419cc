"""Finding out which server this is and what it reports, without sending a prompt."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from loopd_check.connection import Connection
from loopd_check.documents import dig, entries
from loopd_check.errors import Hash, Infer, Refused, quote
from loopd_check.kinds import LLAMA, LM_STUDIO, OLLAMA, SGLANG, VLLM, Kind
from loopd_check.unreachable import not_a_server


@dataclass(frozen=True)
class Server:
    """None is what the server does not report."""

    kind: Kind
    model: str | None
    n_ctx: int | None
    template: str | None = None
    slots: int | None = None
    may_think: bool = True

    @property
    def template_sha256(self) -> str | None:
        if self.template is None:
            return None
        try:
            return hashlib.sha256(self.template.encode()).hexdigest()
        except UnicodeEncodeError:
            raise Hash(
                "the chat template cannot be hashed: it is not valid Unicode",
                f"Give the server a UTF-8 template with {self.kind.set_template}.",
            ) from None


def identify(connection: Connection, in_use: bool = False) -> Server:
    """`in_use`: agents are at work, so a model that is loaded must stay as it is."""
    model = connection.endpoint.model
    # A router loads the model that it is asked about.
    path = f"/props?{urlencode({'model': model})}" if model else "/props"
    props = _look(connection, path, loads=bool(model))
    router = dig(props, str, "role") == "router"
    if dig(props, dict, "default_generation_settings") is not None and not router:
        n_ctx = dig(props, int, "default_generation_settings", "n_ctx")
        template, slots = dig(props, str, "chat_template"), dig(props, int, "total_slots")
        return Server(LLAMA, model, n_ctx, template, slots)

    listing = _look(connection, "/v1/models")
    models = _by(entries(listing, "data"), "id")
    owners = {dig(entry, str, "owned_by") for entry in models.values()}
    if router or owners & {"llamacpp", "llama-swap"}:
        if model in models:
            # Asked again, so that this time its refusal is the verdict.
            connection.ask(path, loads=True)
        else:
            raise _no_model("this router", model, list(models))
    if any(dig(entry, int, "max_model_len") for entry in models.values()):
        return _vllm_or_sglang(connection, SGLANG if "sglang" in owners else VLLM, models)
    if dig(listing, str, "object") and dig(_look(connection, "/api/version"), str, "version"):
        return _ollama(connection, list(models), in_use)
    if studio := _by(entries(_look(connection, "/api/v1/models"), "models"), "key"):
        return _lm_studio(model, studio)
    if models:
        raise Infer(
            f"{connection.endpoint.address} reports no context size, template or slots",
            "It lists models, so it may be a gateway. Give the address of the server behind "
            "it: llama-server, Ollama, vLLM, SGLang or LM Studio.",
        )
    raise not_a_server(connection.endpoint)


def _look(connection: Connection, path: str, *, loads: bool = False) -> Any:
    """The JSON at a path that this kind of server may not have."""
    try:
        return connection.ask(path, loads=loads)
    except Refused as error:
        if error.status in (408, 429) or (error.status >= 500 and error.status != 501):
            raise
        return None


def _by(items: list[Any], key: str) -> dict[str, Any]:
    return {name: item for item in items if (name := dig(item, str, key))}


def _choose(kind: Kind, model: str | None, offered: list[str]) -> str:
    if model is None and len(offered) == 1:
        return offered[0]
    if model is None or model not in offered:
        raise _no_model(kind.name, model, offered)
    return model


def _no_model(server: str, model: str | None, offered: list[str]) -> Infer:
    error = f"{server} has no model {quote(model)}" if model else f"{server} needs a model's name"
    if not offered:
        return Infer(error, "It has no models at all: give it one first.")
    return Infer(
        error,
        "Set model under [infer] (for `loopd init`, --model) to one of:",
        *(f"  {name[:200]}" for name in offered[:20]),
        *([f"  and {len(offered) - 20} more"] if len(offered) > 20 else []),
    )


def _vllm_or_sglang(connection: Connection, kind: Kind, models: dict[str, Any]) -> Server:
    model = _choose(kind, connection.endpoint.model, list(models))
    # A LoRA adapter has its base model's context.
    entry = models.get(dig(models[model], str, "parent") or model)
    info = _look(connection, "/tokenizer_info") if kind is VLLM else None
    return Server(kind, model, dig(entry, int, "max_model_len"), dig(info, str, "chat_template"))


def _ollama(connection: Connection, offered: list[str], in_use: bool) -> Server:
    asked = connection.endpoint.model
    spelled = {name.lower().removesuffix(":latest"): name for name in offered}
    model = _choose(
        OLLAMA, spelled.get((asked or "").lower().removesuffix(":latest"), asked), offered
    )
    shown = _show(connection, model)

    def loaded() -> Any:
        running = _by(entries(connection.ask("/api/ps"), "models"), "name")
        # Models with the same weights share a process, listed under the name that started it.
        twins = (
            entry
            for name, entry in running.items()
            if _weights(shown) and _weights(shown) == _weights(_show(connection, name))
        )
        return running.get(model) or next(twins, None)

    # The context is known only of a loaded model. Without a prompt, this loads it as a chat
    # request would, which undoes a context that some other client has asked for.
    if not (in_use and (running := loaded())):
        connection.ask("/api/generate", {"model": model, "stream": False}, loads=True)
        running = loaded()
    n_ctx, template = dig(running, int, "context_length"), dig(shown, str, "template")
    may_think = "thinking" in entries(shown, "capabilities")
    return Server(OLLAMA, model, n_ctx, template, may_think=may_think)


def _show(connection: Connection, model: str) -> Any:
    return connection.ask("/api/show", {"model": model})


def _weights(shown: Any) -> list[str]:
    return re.findall("^FROM (.+)", dig(shown, str, "modelfile") or "", re.MULTILINE)


def _lm_studio(model: str | None, models: dict[str, Any]) -> Server:
    instances: dict[str, Any] = {}
    for entry in models.values():
        if dig(entry, str, "type") != "embedding":
            instances |= _by(entries(entry, "loaded_instances"), "id")
    if not instances or (model in models and model not in instances):
        raise Infer(
            "LM Studio reports the context only of a loaded model",
            f"Load it first: lms load {model or 'MODEL'}",
        )
    model = _choose(LM_STUDIO, model, list(instances))
    config = dig(instances[model], dict, "config")
    n_ctx, slots = dig(config, int, "context_length"), dig(config, int, "parallel")
    return Server(LM_STUDIO, model, n_ctx, slots=slots)
