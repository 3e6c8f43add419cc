"""The gate against a real llama-server, started by scripts/llama-server: healthy, then broken."""

import functools
import json
import os
import socket
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import pytest
import tomlkit

from tests.loopd_check.harness import PASS, loopd

# Taken at import: a test has another HOME, and none of the variables that a download needs.
OUTSIDE = dict(os.environ)
SCRIPT = [sys.executable, Path(__file__).parents[2] / "scripts" / "llama-server"]
CACHE_HOME = OUTSIDE.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")

pytestmark = pytest.mark.timeout(1800)


@functools.cache
def fetch():
    return subprocess.run([*SCRIPT, "--fetch"], env=OUTSIDE, capture_output=True, text=True)


class Llama:
    """One server at a time, always at the same socket, as when its owner restarts it."""

    def __init__(self):
        self.socket = Path(os.environ["TMPDIR"], "llama.sock")
        self.process = None

    def start(self, *flags):
        self.stop()
        # With one thread it does not spin, waiting for others that a busy machine holds up.
        command = [*SCRIPT, "--socket", self.socket, "-t", "1", "--no-warmup", *flags]
        self.process = subprocess.Popen(command, env=os.environ | {"XDG_CACHE_HOME": CACHE_HOME})

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def pin(self, *address):
        done = loopd("init", *(address or ["--socket", self.socket]), "--wait", 300)
        assert done.returncode == 0, done.stderr
        config = tomllib.loads(done.stdout)
        config["infer"]["timeout"] = 600
        Path("loopd.toml").write_text(tomlkit.dumps(config))
        return config

    def start_with_template(self, old, new):
        Path("changed.jinja").write_text(TEMPLATE.replace(old, new))
        self.start("--chat-template-file", "changed.jinja")


# The model's own format, as short as it can be.
TEMPLATE = """\
<|start_of_role|>system<|end_of_role|>{{ messages[0].content }}
{%- if tools %}{{ '\\n\\n' }}You may call one or more tools to assist with the user query.
<tools>{% for tool in tools %}{{ '\\n' }}{{ tool | tojson }}{% endfor %}{{ '\\n' }}</tools>

For each tool call, return a json object within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>{% endif %}<|end_of_text|>
{% for m in messages if m.role != 'system' %}
{%- if m.role == 'tool' %}<|start_of_role|>user<|end_of_role|>
<tool_response>{{ m['content'] }}</tool_response>
{%- else %}<|start_of_role|>{{ m.role }}<|end_of_role|>{{ m.content }}
{%- for c in m.tool_calls or [] %}<tool_call>
{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}
</tool_call>{% endfor %}{% endif %}<|end_of_text|>
{% endfor %}{% if add_generation_prompt %}<|start_of_role|>assistant<|end_of_role|>{% endif %}"""


@pytest.fixture
def llama():
    fetched = fetch()
    if fetched.returncode == os.EX_UNAVAILABLE:
        reason = f"NOT TESTED ON A REAL SERVER: {fetched.stderr.splitlines()[-1]}"
        warnings.warn(reason, stacklevel=1)
        pytest.skip(reason)
    assert fetched.returncode == 0, fetched.stderr
    server = Llama()
    yield server
    server.stop()


def selftest(*flags):
    return loopd("selftest", "--config", "loopd.toml", "--wait", 300, *flags)


def failure(*flags):
    done = selftest("--json", *flags)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"]) == (1, "failed"), done.stderr
    return report["error"], " ".join(report["remedy"].split())


def test_healthy_passes_on_a_socket_cold_and_warm_and_deep(llama):
    llama.start()
    expect = llama.pin()["expect"]
    assert (expect["n_ctx"], expect["slots"]) == (2048, 2)
    for _ in ("cold", "warm"):
        done = selftest()
        assert (done.returncode, done.stderr) == (0, PASS)
    done = selftest("--deep", "--json")
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["steps"]) == 7


def test_healthy_passes_over_tcp_with_a_key_and_a_bad_schema_is_named(llama, monkeypatch):
    # Bound but not listening: no other test is given this port, and the server can share it.
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        held.bind(("127.0.0.1", 0))
        port = str(held.getsockname()[1])
        llama.start("--host", "127.0.0.1", "--port", port, "--reuse-port", "--api-key", "k3y")
        monkeypatch.setenv("KEY", "k3y")
        llama.pin("--url", f"http://127.0.0.1:{port}/v1", "--api-key-env", "KEY")
    assert selftest().stderr == PASS

    patterns = {"good": "^a+$", "unanchored": "a+", "fine": "^b+$"}
    tools = [
        {"name": name, "parameters": {"properties": {"q": {"type": "string", "pattern": pattern}}}}
        for name, pattern in patterns.items()
    ]
    Path("tools.json").write_text(json.dumps(tools))
    assert "rejects the schema of 'unanchored'" in failure("--tools", "tools.json")[0]

    monkeypatch.setenv("KEY", "another")
    assert failure()[0] == "the server rejected the API key (401)"


def test_a_restart_with_other_settings_fails_check_1(llama):
    llama.start()
    pinned = llama.pin()["expect"]["template_sha256"]
    for flags, expected in [
        (["-c", "2048", "-np", "1"], "slot count: expected 2, got 1"),
        (["-c", "2048"], "context per slot: expected 2048, got 1024"),
    ]:
        llama.start(*flags)
        error, remedy = failure()
        assert error == expected
        assert "-c 4096 -np 2" in remedy
    llama.start("--chat-template", "chatml")
    assert failure()[0].startswith(f"chat template sha256: expected {pinned}, got ")


@pytest.mark.parametrize(
    ("flag", "error", "cause"),
    [
        ("--no-cache-prompt", "cache miss: ", "The server is the cause"),
        ("--skip-chat-parsing", "tool call: the finish reason is 'stop'", "left it unparsed"),
        ("--no-jinja", "tool call: the server refuses tools", "with --jinja"),
    ],
)
def test_a_harmful_flag_is_named(llama, flag, error, cause):
    llama.start(flag)
    llama.pin()
    verdict, remedy = failure()
    assert verdict.startswith(error)
    assert cause in remedy
    assert flag.replace("no-jinja", "jinja") in remedy


SYSTEM = "{{ messages[0].content }}"


@pytest.mark.parametrize(
    ("old", "new", "error", "cause"),
    [
        ("if tools", "if false", "tool call: the finish", "The template drops the tools"),
        ("{{ m['content'] }}", "", "tool call: the template drops the tool's result", "never see"),
        (SYSTEM, "Message {{ messages | length }}. " + SYSTEM, "cache miss", "Message 4. You"),
        (SYSTEM, "{{ strftime_now('%H:%M:%S') }} " + SYSTEM, "cache miss", "template is the cause"),
    ],
    ids=["no tools", "no result", "message count", "clock"],
)
def test_a_harmful_template_is_named(llama, old, new, error, cause):
    llama.start_with_template(old, new)
    llama.pin()
    verdict, remedy = failure()
    assert verdict.startswith(error)
    assert cause in remedy
