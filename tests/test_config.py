import pytest

from git_paw import config
from git_paw.errors import PawError


def layer(tmp_path, data):
    path = tmp_path / "config.toml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return config.read_layer(path)


def test_the_repos_file_overrides_the_users_key_by_key(tmp_path):
    mine = layer(tmp_path, "mouse = false\n[broker]\nport = 1\nbind = '::1'").table
    repos = layer(tmp_path, "[broker]\nport = 2").table
    both = config.combine(mine, repos)
    assert (both.mouse, both.broker.port, both.broker.bind) == (False, 2, "::1")


@pytest.mark.parametrize(
    ("text", "unknown", "nearest"),
    [
        ("defualt_cli = 'x'", "defualt_cli", "default_cli"),
        ("[broker]\nprot = 1", "broker.prot", "broker.port"),
        ("[broker]\nmouse = true", "broker.mouse", "mouse"),
        ("[clis.x]\ncomand = 'x'", "clis.x.comand", "clis.x.command"),
    ],
)
def test_an_unknown_key_is_a_warning_with_the_nearest(tmp_path, text, unknown, nearest):
    (warning,) = layer(tmp_path, text).warnings
    assert f"`{unknown}`" in warning and f"`{nearest}`" in warning


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mouse = 'yes'", "`mouse`"),
        ("broker = 3", "`broker`"),
        ("[broker]\nport = 70000", "`broker.port`"),
        ("[hook]\nchecks = ['lint']", "`hook.checks`"),
        ("mouse = ", "not valid TOML"),
        ("mouse = true".encode("utf-16"), "not UTF-8"),
        pytest.param("#" * (2 << 20), "1 MiB", id="huge"),
    ],
)
def test_an_error_names_the_file_and_the_cause(tmp_path, text, words):
    with pytest.raises(PawError) as raised:
        layer(tmp_path, text)
    assert "config.toml" in raised.value.cause and words in raised.value.cause


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    assert layer(tmp_path, "\ufeffmouse = false\r\n").table == {"mouse": False}


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("default_cli =\u00a0'x'", "U+00A0 NO-BREAK SPACE"),
        ("default_cli = \u201cx\u201d", "U+201C LEFT DOUBLE QUOTATION MARK"),
        ("\u200bmouse = true", "U+200B ZERO WIDTH SPACE"),
        ("default_cli = 'é' x", "Correct that line"),
        ("default_cli =", "Correct that line"),
    ],
)
def test_a_character_that_only_looks_right_is_named(tmp_path, line, remedy):
    with pytest.raises(PawError) as raised:
        layer(tmp_path, f"# é\r\n{line}\r\n")
    assert "line 2" in raised.value.cause and remedy in raised.value.remedy
