import itertools
import socket
import ssl
import subprocess
import threading
import tracemalloc
from pathlib import Path

import msgspec
import pytest

from loopd_check import Client, Infer, load
from loopd_check.connection import is_local
from loopd_check.prompts import READ_HOSTNAME
from tests.loopd_check.harness import advice, failure, gate
from tests.support.inference import CHAT, Raw, ScriptedServer, delta, event, refusal

LOADING = refusal(503, "Loading model")


def at_first(server, path, *answers):
    """These answers, and after them the healthy ones."""
    healthy, left = server.routes[path], list(answers)
    server.routes[path] = lambda body: left.pop(0) if left else healthy(body)


def test_a_loading_server_is_waited_for(server):
    at_first(server, "/props", *[LOADING] * 5)
    assert gate(server) == []


def test_loading_has_a_deadline(server):
    server.routes["/props"] = lambda _: LOADING
    assert (
        str(failure(server, Infer, wait=0.2)) == "the server is still loading its model after 0.2 s"
    )


def test_wait_covers_a_server_that_is_yet_to_listen(server):
    real, server.infer["socket"] = server.infer["socket"], f"{server.infer['socket']}2"
    threading.Timer(0.3, Path(server.infer["socket"]).symlink_to, [real]).start()
    assert gate(server, wait=60) == []


@pytest.mark.parametrize(
    "fault",
    [None, refusal(429, "busy"), refusal(500, "oops"), Raw([event(delta(content="cut"))])],
    ids=["hang-up", "429", "500", "cut"],
)
def test_a_passing_fault_is_retried(server, fault):
    at_first(server, CHAT, fault)
    assert gate(server) == []
    assert len(server.chats) == 4


@pytest.mark.parametrize(
    ("answer", "error", "attempts"),
    [
        (None, "closed the connection", 3),
        (Raw([event(delta(content="cut"))]), "stream ended before", 3),
        (refusal(503, "overloaded"), "answered 503: 'overloaded'", 3),
        (refusal(400, "bad request"), "answered 400", 1),
        (refusal(500, "error in template"), "answered 500", 1),
        (Raw([b"<html>\n"]), "not an event stream: '<html>'", 1),
        ({"choices": []}, "not an event stream", 1),
        (Raw([b"data: \xff{\n\n"]), "not JSON", 1),
        (Raw([event({"choices": 7})]), "malformed chunk", 1),
    ],
)
def test_a_lasting_fault_ends_in_a_verdict(server, answer, error, attempts):
    server.routes[CHAT] = lambda _: answer
    assert error in str(failure(server, Infer))
    assert len(server.chats) == attempts


@pytest.mark.parametrize(
    ("start", "drip", "status"),
    [
        (b"", b"", None),
        (b"HTTP/1.1 200 OK\r\nX: ", b"x", None),
        (event(delta(content="a")), b"", 200),
        (b"", b": ping\n\n", 200),
        (b"", event(delta(content="a")), 200),
    ],
    ids=["silent", "endless header", "stalls", "only pings", "never ends"],
)
def test_a_slow_reply_meets_the_deadline(server, start, drip, status):
    def trickle():
        yield start
        while not server.closing.wait(0.02):
            yield drip

    server.routes[CHAT] = lambda _: Raw(trickle(), status)
    config = load(server.write_config("loopd.toml"))
    infer = msgspec.structs.replace(config.infer, timeout=0.3)
    hasty = Client(msgspec.structs.replace(config, infer=infer))
    hasty.identified = Client(config).identify()
    with pytest.raises(Infer, match=r"did not finish its reply .* within 0\.3 s"):
        hasty.chat(READ_HOSTNAME)


@pytest.mark.parametrize(
    ("path", "flood", "status"),
    [
        ("/props", b"[" * 65536, 200),
        ("/props", b"x" * 65536, 500),
        (CHAT, b"data: " * 9999, 200),
        (CHAT, event(delta(content="x" * 9999)), 200),
    ],
    ids=["props", "error", "one line", "content"],
)
def test_an_endless_reply_takes_bounded_memory(server, path, flood, status):
    server.routes[path] = lambda _: Raw(itertools.repeat(flood), status)
    tracemalloc.start()
    try:
        assert "larger than 4 MB" in str(failure(server, Infer))
        assert tracemalloc.get_traced_memory()[1] < 32 << 20
    finally:
        tracemalloc.stop()


def test_each_bad_socket_has_its_own_message(server):
    path = Path(server.infer["socket"]).with_name("other.sock")
    server.infer["socket"] = str(path)
    assert str(failure(server, Infer)) == f"there is no socket at {path}"
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(path))
    error = failure(server, Infer)
    assert str(error) == f"nothing is listening at {path}"
    assert "outlives its server" in advice(error)
    path.unlink()
    path.touch()
    assert str(failure(server, Infer)) == f"{path} is not a socket"
    server.infer["socket"] += "x" * 100
    assert str(failure(server, Infer)) == "the socket's path is too long"


def test_https_to_a_server_that_waits_for_plain_http(server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server.infer = {"url": f"https://127.0.0.1:{silent.getsockname()[1]}", "timeout": 0.3}
        assert "does not speak TLS" in str(failure(server, Infer))


@pytest.mark.parametrize(
    "answer", [Raw([b"<html>"]), {"ok": True}, refusal(404, "No"), Raw([b"-ERR\r\n\r\n"], None)]
)
def test_another_application_on_the_port(answer):
    with ScriptedServer(tcp=True) as server:
        server.routes = dict.fromkeys(["/props", "/v1/models"], lambda _: answer)
        assert str(failure(server, Infer)) == f"{server.infer['url']} is not an inference server"


def test_a_key_is_sent_asked_for_and_rejected(server, monkeypatch):
    server.key = "s3cret"
    assert "wants an API key" in str(failure(server, Infer))
    server.infer["api_key_env"] = "KEY"
    monkeypatch.setenv("KEY", "wrong")
    assert "rejected the API key" in str(failure(server, Infer))
    monkeypatch.setenv("KEY", "s3cret\n")
    assert gate(server) == []


KEY = "sk-" + "s3cret" * 80


@pytest.mark.parametrize(
    "echo",
    [
        refusal(400, f"bad {KEY}"),
        Raw([event({"error": f"bad template {KEY}"})]),
        Raw([f"Authorization: Bearer {KEY}\n".encode()]),
    ],
)
def test_a_key_that_the_server_repeats_is_not_printed(server, monkeypatch, echo):
    server.infer["api_key_env"] = "KEY"
    monkeypatch.setenv("KEY", KEY)
    server.routes[CHAT] = lambda _: echo
    error = failure(server, Infer)
    assert "[key]" in str(error)
    assert "s3cret" not in f"{error} {error.remedy}"


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
def test_proxy_variables_do_not_capture_a_local_address(server, monkeypatch, suffix):
    with ScriptedServer(tcp=True) as proxy, ScriptedServer(tcp=True) as local:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.infer["url"])
        local.infer["url"] += suffix
        assert gate(local) == gate(server) == []
        assert proxy.requests == []


def test_what_counts_as_local():
    # Literal addresses are only parsed: nothing is looked up or contacted.
    assert all(map(is_local, ["localhost", "::1", "0.0.0.0", "192.168.1.9", "100.64.0.1"]))
    assert not is_local("8.8.8.8")


def test_https_needs_a_trusted_certificate(monkeypatch):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=t"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with ScriptedServer(tcp=True, tls=tls) as server:
        assert "is not trusted" in str(failure(server, Infer))
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        assert gate(server) == []
