"""A scripted inference server on a real socket. Left alone, it is a healthy llama-server.

    with ScriptedServer(slots=2) as server:
        config = server.write_config(tmp_path / "loopd.toml")
        server.props["total_slots"] = 1  # now check 1 fails
        server.model = lambda body: says("No.")  # or check 2
        server.caches = False  # or check 3
        server.chats  # the prompts that it was sent

`routes` maps a path to a function of the request's body. That returns JSON, a `Raw`, or None to
hang up. A token is a word.
"""

import contextlib
import hashlib
import json
import re
import shutil
import socketserver
import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import tomlkit

CHAT = "/v1/chat/completions"
TEMPLATE = "{% for m in messages %}<{{ m.role }}> {{ m.content }} é{% endfor %}"


@dataclass
class Raw:
    """A reply as it goes on the wire. Without a status, `chunks` are all that is sent."""

    chunks: Iterable[bytes]
    status: int | None = 200


def refusal(status, message):
    return Raw([json.dumps({"error": {"code": status, "message": message}}).encode()], status)


def event(data):
    return f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def says(text, finish="stop", **fields):
    return [delta(role="assistant", content=None, **fields), delta(content=text), delta(finish)]


def call(arguments='{"path": "/etc/hostname"}', name="read_file", id="call-0", index=0):
    """The chunks of one call: its id and name, then its arguments in fragments."""
    fragments = [arguments[:5], arguments[5:]] if isinstance(arguments, str) else [arguments]
    first = {"index": index, "id": id, "type": "function", "function": {"name": name}}
    rest = [{"index": index, "function": {"arguments": fragment}} for fragment in fragments]
    return [delta(tool_calls=[part]) for part in [first, *rest]]


def calls(*made, finish="tool_calls"):
    return [*(chunk for one in made for chunk in one), delta(finish)]


def able_model(body):
    last = body["messages"][-1]
    if last["role"] == "tool":
        return says(f"It says {last['content']}.")
    if "tools" in body and (paths := re.findall(r"/etc/\w+", last["content"])):
        thinks = body["chat_template_kwargs"]["enable_thinking"]
        made = [call(json.dumps({"path": p}), id=f"call-{i}", index=i) for i, p in enumerate(paths)]
        return [delta(reasoning_content="I need the tool.")] * thinks + calls(*made)
    return says("Red")


def appending_template(body):
    lines = [f"<tools> {json.dumps(body['tools'])}"] if "tools" in body else []
    for message in body["messages"]:
        lines.append(f"<{message['role']}> {message['content']} {message.get('tool_calls', '')}")
    return "\n".join([*lines, "<assistant>"])


def timings(prompt, cached):
    return {"timings": {"cache_n": cached, "prompt_n": prompt - cached, "predicted_n": 2}}


class ScriptedServer:
    """Listens on a unix socket, or with `tcp` on loopback. `tls` is an ssl.SSLContext."""

    def __init__(self, *, n_ctx=2048, slots=2, tcp=False, tls=None):
        self.props = {"default_generation_settings": {"n_ctx": n_ctx}, "total_slots": slots}
        self.expect = {"n_ctx": n_ctx, "slots": slots}
        self.pin_template(TEMPLATE)
        self.model, self.template, self.counts = able_model, appending_template, timings
        self.caches, self.cache, self.key = True, [], None
        self.routes = {
            "/props": lambda _: self.props,
            "/apply-template": lambda body: {"prompt": self.template(body)},
            "/tokenize": lambda body: {"tokens": body["content"].split()},
            CHAT: self.chat,
        }
        self.requests = []
        # A route that has to stall waits on this.
        self.closing = threading.Event()
        # Under /tmp, because a socket's path has about 100 bytes.
        self._folder = tempfile.mkdtemp(prefix="pi", dir="/tmp")
        if tcp:
            self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler)
            port = self._server.server_address[1]
            self.infer = {"url": f"{'https' if tls else 'http'}://127.0.0.1:{port}"}
        else:
            self.infer = {"socket": f"{self._folder}/llama.sock"}
            self._server = socketserver.ThreadingUnixStreamServer(self.infer["socket"], _Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.script, self._server.daemon_threads = self, True

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def pin_template(self, source):
        """Report this template and expect it. It is `template` that renders the prompts."""
        self.props["chat_template"] = source
        self.expect["template_sha256"] = hashlib.sha256(source.encode()).hexdigest()

    def write_config(self, path, main=0):
        """A config that this server matches, unless `props`, `infer` or `expect` was changed."""
        tables = {"infer": self.infer, "slots": {"main": main}, "expect": self.expect}
        Path(path).write_text(tomlkit.dumps(tables))
        return Path(path)

    @property
    def chats(self):
        return [body for path, body in self.requests if path == CHAT]

    def chat(self, body):
        words = self.template(body).split()
        pairs = zip(words[:-1], self.cache if self.caches else [], strict=False)
        cached = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        self.cache = words
        chunks = [*self.model(body), {"choices": []} | self.counts(len(words), cached)]
        return Raw([*map(event, chunks), b"data: [DONE]\n\n"])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        script.requests.append((self.path, body))
        if script.key and self.headers.get("Authorization") != f"Bearer {script.key}":
            answer = refusal(401, "Invalid API Key")
        elif route := script.routes.get(urlsplit(self.path).path):
            answer = route(body)
        else:
            answer = refusal(404, "File Not Found")
        if answer is None:
            return
        raw = answer if isinstance(answer, Raw) else Raw([json.dumps(answer).encode()])
        with contextlib.suppress(OSError):
            if raw.status:
                self.send_response_only(raw.status)
                self.end_headers()
            for chunk in raw.chunks:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass
