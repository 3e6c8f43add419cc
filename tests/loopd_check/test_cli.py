import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.loopd_check.harness import PASS, STEPS, loopd
from tests.support.inference import CHAT, says
from tests.support.processes import until


@pytest.fixture
def config(server):
    return ["--config", server.write_config("loopd.toml")]


def test_a_pass_is_three_steps_and_the_verdict(config):
    done = loopd("selftest", *config)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", PASS)


def test_a_failure_is_the_verdict_and_indented_advice(server, config):
    server.props["total_slots"] = 4
    done = loopd("selftest", *config, "--json")
    step, verdict, *advice = done.stderr.splitlines()
    assert (done.returncode, step) == (1, "selftest: server matches config")
    assert verdict == "selftest: FAILED: slot count: expected 2, got 4"
    report = json.loads(done.stdout)
    assert (report["error"], report["slots"]) == ("slot count: expected 2, got 4", 4)
    assert advice == [f"  {line}" for line in report["remedy"].splitlines()]
    assert max(map(len, advice)) <= 80


def test_identity_only_sends_no_prompt_and_reports_the_slots(server, config):
    done = loopd("selftest", *config, "--identity-only", "--json")
    report = json.loads(done.stdout)
    assert [step["name"] for step in report["steps"]] == STEPS[:1]
    assert (done.returncode, report["status"], report["slots"]) == (0, "ok", 2)
    assert server.requests == [("/props", None)]


def test_the_models_text_cannot_drive_the_terminal(server, config):
    server.model = lambda _: says("\x1b]0;title\x07\nselftest: ok\n")
    shown = loopd("selftest", *config).stderr
    assert "title" in shown
    assert "\x1b" not in shown
    assert "selftest: ok" not in shown.splitlines()


def test_a_config_that_cannot_be_loaded_starts_no_step():
    done = loopd("selftest", "--config", "absent.toml", "--json")
    assert done.returncode == 1
    assert done.stderr.startswith("loopd: cannot read absent.toml")
    report = json.loads(done.stdout)
    assert (report["status"], report["steps"], report["slots"]) == ("failed", [], None)


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "other",
        "selftest",
        "selftest --config c extra",
        "selftest --config c --wait nan",
        "selftest --config c --wait 1m",
        "selftest --config c --identity-only --deep",
        "run --config c",
        "init",
        "init --url localhost",
    ],
)
def test_wrong_arguments_print_usage(arguments):
    done = loopd(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Usage: loopd")
    assert max(map(len, done.stderr.splitlines())) <= 80


def test_help_works_as_a_module_and_loads_no_http_client():
    command = [sys.executable, "-X", "importtime", "-m", "loopd_check", "selftest", "-h"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Usage: loopd selftest")
    assert "httpx" not in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_a_verdict_and_130(server, config, number):
    server.routes[CHAT] = lambda _: server.closing.wait() and None
    with subprocess.Popen(
        ["loopd", "run", *config, "touch", "started"], stderr=subprocess.PIPE, text=True
    ) as process:
        until(lambda: server.chats)
        process.send_signal(number)
        assert process.stderr.read().endswith("selftest: FAILED: interrupted\n")
    assert process.returncode == 130
    assert not Path("started").exists()


def test_run_becomes_the_command(config):
    script = 'cat; echo "$PPID $*"; yes | head -n 1; exit 7'
    done = loopd("run", *config, "--", "sh", "-c", script, "sh", "--deep", "--", input="in\n")
    assert (done.returncode, done.stderr) == (7, PASS)
    assert done.stdout == f"in\n{os.getpid()} --deep --\ny\n"


def test_run_starts_nothing_after_a_failure(server, config):
    server.model = lambda _: says("No.")
    assert loopd("run", *config, "--", "touch", "started").returncode == 1
    assert not Path("started").exists()


def test_run_names_a_command_that_is_missing(config):
    done = loopd("run", *config, "--", "no-such-agent")
    assert done.returncode == 1
    assert "loopd: cannot start 'no-such-agent'" in done.stderr


def test_init_pins_without_a_prompt_and_never_overwrites(server):
    init = ["init", "--socket", server.infer["socket"]]
    printed = loopd(*init).stdout
    assert tomllib.loads(printed) == tomllib.loads(server.write_config("expected").read_text())
    assert loopd(*init, "--output", "new.toml").returncode == 0
    server.props["total_slots"] = 9
    again = loopd(*init, "--output", "new.toml")
    assert (again.returncode, Path("new.toml").read_text()) == (1, printed)
    assert "never overwritten" in again.stderr
    assert server.chats == []


def test_init_writes_nothing_without_a_server():
    done = loopd("init", "--socket", f"{os.environ['TMPDIR']}/no.sock", "--output", "new.toml")
    assert (done.returncode, Path("new.toml").exists()) == (1, False)
    assert done.stderr.startswith("loopd: there is no socket at")


def in_shell(script, *arguments):
    argv = ["sh", "-c", script, "sh", *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True)


def test_run_works_with_stderr_closed(config):
    done = in_shell('loopd run "$@" -- echo started 2>&-', *config)
    assert (done.returncode, done.stdout) == (0, "started\n")


@pytest.mark.parametrize("output", ["--output new.toml", ">printed.toml"])
def test_init_says_when_it_cannot_write(server, output):
    done = in_shell(f'ulimit -f 0; loopd init --socket "$1" {output}', server.infer["socket"])
    assert (done.returncode, Path("new.toml").exists()) == (1, False)
    assert done.stderr.startswith("loopd: cannot write")
    assert len(done.stderr.splitlines()) == 1


def test_init_takes_an_unknown_users_folder_as_a_path():
    assert loopd("init", "--socket", "~no-one/s").stderr.startswith("loopd: there is no socket")


def test_the_usage_of_run_can_be_typed_as_it_stands():
    usage = loopd("run", "-h").stdout.splitlines()[0]
    assert usage == "Usage: loopd run --config PATH [OPTIONS] -- COMMAND..."


def test_a_server_that_never_came_says_how_long_it_was_awaited(server):
    server.infer["socket"] += ".absent"
    done = loopd("selftest", "--config", server.write_config("loopd.toml"), "--wait", 0)
    assert "FAILED: after 0 s, there is no socket at" in done.stderr
    assert "--wait" not in done.stderr
