"""The server as the checks see it: what it is, its replies, and the prompts that it builds."""

from dataclasses import replace
from typing import Any

from loopd_check.config import Config
from loopd_check.connection import Connection, Json
from loopd_check.documents import dig, entries
from loopd_check.errors import Refused
from loopd_check.kinds import LLAMA, OLLAMA, VLLM
from loopd_check.prompts import Request
from loopd_check.servers import Server, identify
from loopd_check.stream import Reply, read_reply

_CHAT = "/v1/chat/completions"
_CHAT_SECONDS = 120


class Client:
    """Holds no connection open. `wait` is the time that a starting server is given."""

    def __init__(self, config: Config, wait: float | None = None) -> None:
        self.config = config
        self.connection = Connection(config.infer, wait)
        self.identified: Server | None = None

    def identify(self, in_use: bool = False) -> Server:
        """Ask the server what it is now."""
        self.identified = identify(self.connection, in_use)
        return self.identified

    @property
    def server(self) -> Server:
        return self.identified or self.identify()

    def chat(self, request: Request) -> Reply:
        body = self._body(request) | {"stream": True, "stream_options": {"include_usage": True}}
        seconds = self.config.infer.timeout or _CHAT_SECONDS
        return self.connection.request(_CHAT, body, read_reply, seconds)

    def render(self, request: Request) -> str | None:
        """The prompt for `request`, if the server can tell without inference."""
        body, kind = self._body(request), self.server.kind
        if kind is LLAMA:
            return dig(self._optional("/apply-template", body), str, "prompt")
        if kind is OLLAMA:
            body |= {"_debug_render_only": True, "max_tokens": 1}
            return dig(self._optional(_CHAT, body), str, "_debug_info", "rendered_template")
        if kind is VLLM and (tokens := entries(self._optional("/tokenize", body), "tokens")):
            text = self._optional("/detokenize", {"model": self.server.model, "tokens": tokens})
            return dig(text, str, "prompt")
        return None

    def count_tokens(self, text: str) -> int | None:
        if self.server.kind is not LLAMA:
            return None
        body = {"content": text, "model": self.server.model or ""}
        return len(entries(self._optional("/tokenize", body), "tokens")) or None

    def shows(self, text: str, request: Request, without: Request) -> bool | None:
        """Whether `text` gets into the prompt; None if that cannot be told.

        Where the prompt cannot be seen, it must at least be longer than that of `without`.
        """
        if (prompt := self.render(request)) is not None:
            return text in prompt
        long, short = (self.chat(replace(r, max_tokens=1)).prompt for r in (request, without))
        return None if long is None or short is None else long > short

    def _optional(self, path: str, body: Json) -> Any:
        try:
            return self.connection.ask(path, body, loads=True)
        except Refused as error:
            if error.status in (404, 405, 501):
                return None
            raise

    def _body(self, request: Request) -> Json:
        # No cache_prompt: it would override --no-cache-prompt, and hide that fault.
        body: Json = {
            "messages": request.messages,
            "temperature": 0,
            "max_tokens": min(request.max_tokens, max(self.config.expect.n_ctx // 2, 1)),
            "chat_template_kwargs": {"enable_thinking": request.thinking},
        }
        if self.server.model:
            body["model"] = self.server.model
        if request.tools:
            body["tools"] = request.tools
        if request.parallel:
            body["parallel_tool_calls"] = True
        if self.server.kind is LLAMA:
            body["id_slot"] = self.config.slots.main
        if self.server.kind is OLLAMA:
            thinks = request.thinking and self.server.may_think
            body["reasoning_effort"] = "low" if thinks else "none"
        return body
