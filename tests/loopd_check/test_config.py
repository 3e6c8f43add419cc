from pathlib import Path

import pytest

from loopd_check import Client, InputError, load

GOOD = f"""\
[infer]
socket = "llama.sock"

[slots]
main = 1

[expect]
template_sha256 = "{"ab" * 32}"
n_ctx = 2048
slots = 2
"""
SOCKET = 'socket = "llama.sock"'


def load_text(text):
    Path("etc").mkdir(exist_ok=True)
    Path("etc/loopd.toml").write_bytes(text.encode())
    return load("etc/loopd.toml")


def test_a_relative_socket_starts_at_the_file():
    assert load_text(GOOD).infer.socket == str(Path.cwd() / "etc/llama.sock")
    assert load_text(GOOD.replace("llama", "~/llama")).infer.socket == f"{Path.home()}/llama.sock"


def test_a_file_from_windows_reads_the_same():
    assert load_text("\ufeff" + GOOD.strip().replace("\n", "\r\n")) == load_text(GOOD)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("slots = 2", "slot = 2", "unknown key `slot` in `expect`"),
        ("[slots]", "[slot]", "unknown key `slot`"),
        ("n_ctx = 2048", "", "missing key `n_ctx`"),
        ("2048", '"2048"', "expect.n_ctx"),
        ("2048", "0", "expect.n_ctx"),
        ("main = 1", "main = true", "slots.main"),
        ("main = 1", "main = -1", "slots.main"),
        ("abab", "", "64 hex digits"),
        ("[expect]", "[expect", "line 7"),
        (SOCKET, "", "either socket or url"),
        (SOCKET, f'{SOCKET}\nurl = "http://localhost"', "either socket or url"),
        (SOCKET, 'url = "localhost:8080"', "url must look like"),
        (SOCKET, 'url = "http://me:s3cret@localhost"', "a key goes in api_key_env"),
        (SOCKET, f'{SOCKET}\napi_key = "s3cret"', "unknown key `api_key`"),
        (SOCKET, f'{SOCKET}\napi_key_env = "sk-s3cret"', "not the key"),
        (SOCKET, f'{SOCKET}\napi_key_env = "s3cret"', "api_key_env names is not set"),
        (SOCKET, f'{SOCKET}\napi_key_env = "LLAMA_KEY"', "LLAMA_KEY is not set"),
    ],
)
def test_a_bad_config_names_its_fault_and_no_key(old, new, error):
    with pytest.raises(InputError) as caught:
        Client(load_text(GOOD.replace(old, new)))
    assert error in str(caught.value)
    assert caught.value.remedy
    assert "s3cret" not in f"{caught.value} {caught.value.remedy}"
