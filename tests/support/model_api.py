"""A scripted model API on loopback, for real agent CLIs to talk to.

It speaks Anthropic's messages, OpenAI's responses and chat completions, and Gemini's API.
Each turn takes the next step of `script`; when there is none, the model says DONE.
"""

import contextlib
import itertools
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

DONE = "The scripted model has finished."


class Call(NamedTuple):
    tool: str
    arguments: dict
    namespace: str | None = None


class ModelApi(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns = []  # The body of each request that offered tools.
        self.script = queue.SimpleQueue()
        self.answering = threading.Event()  # Clear it to keep the agent working.
        self.answering.set()
        self.numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *error):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def heard(self, text):
        """The texts of each turn that holds `text`."""
        turns = [list(_texts(turn)) for turn in self.turns]
        return ["\n".join(texts) for texts in turns if any(text in each for each in texts)]

    def step(self, body):
        if not body.get("tools"):  # A CLI's side request, as for a title.
            return "Title"
        self.turns.append(body)
        self.answering.wait()
        with contextlib.suppress(queue.Empty):
            return self.script.get_nowait()
        return DONE


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _messages(step, key):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 9, "output_tokens": 9}
    head = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted"}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    yield {"type": "message_start", "message": head | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, key):
    if isinstance(step, Call):
        item = {"type": "function_call", "call_id": f"call_{key}", "name": step.tool}
        item |= {"arguments": json.dumps(step.arguments), "namespace": step.namespace}
    else:
        item = {"type": "message", "role": "assistant", "id": f"msg_{key}"}
        item["content"] = [{"type": "output_text", "text": step}]
    yield {"type": "response.created", "response": {"id": f"resp_{key}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{key}"}}


def _chat(step, key):
    delta, reason = {"content": step}, "stop"
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    for choice in (
        {"delta": delta | {"role": "assistant"}},
        {"delta": {}, "finish_reason": reason},
    ):
        yield {"id": f"chat_{key}", "model": "scripted", "choices": [choice | {"index": 0}]}


def _gemini(step, key):
    part = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_DIALECTS = {
    "/messages": _messages,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        dialect = next((_DIALECTS[end] for end in _DIALECTS if route.endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        events = dialect(self.server.step(body), next(self.server.numbers))
        with contextlib.suppress(ConnectionError):  # The turn was interrupted.
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass
