import os
import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from git_paw import config
from git_paw.configuring.config_files import TEMPLATE, register_cli, unregister_cli
from tests.support.project import program


def keys_of(kind):
    return {
        field.name: keys_of(field.type) if hasattr(field.type, "__struct_fields__") else None
        for field in msgspec.structs.fields(kind)
    }


def test_the_template_shows_every_key_and_is_valid(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(re.sub(r"(?m)^#(?=\S)", "", TEMPLATE.read_text()))
    layer = config.read_layer(path)
    assert layer.warnings == []
    for name, keys in keys_of(config.Config).items():
        assert name in layer.table
        assert keys is None or set(keys) == set(layer.table[name])
    assert set(layer.table["clis"]["my-agent"]) == set(keys_of(config.Cli))


def test_init_never_overwrites(project):
    assert project.json("init")["created"]
    assert project.git("status", "--porcelain", "-uall") == "?? .git-paw/config.toml"
    project.configure("mouse = false")
    assert not project.json("init")["created"]
    assert (project.root / ".git-paw/config.toml").read_text() == "mouse = false"


def test_a_registered_cli_is_listed_launched_and_removed(project, tmp_path):
    dotfile = tmp_path / "dotfiles.toml"
    dotfile.write_text("# mine\nmouse = false\n")
    link = Path(os.environ["XDG_CONFIG_HOME"]) / "git-paw/config.toml"
    link.parent.mkdir(parents=True)
    link.symlink_to(dotfile)
    program("claude", "exec cat")
    project.paw("add-cli", "mine", "cat -u", "--display-name", "My cat")
    clis = {cli["name"]: cli for cli in project.json("list-clis", cwd=tmp_path)["clis"]}
    assert (clis["claude"]["source"], clis["mine"]["display_name"]) == ("detected", "My cat")
    project.start("a", cli="mine")
    project.wait_for_state("a", "running")
    project.paw("remove-cli", "mine")
    assert link.is_symlink() and dotfile.read_text().startswith("# mine\n")
    assert not tomllib.loads(dotfile.read_text()).get("clis")
    assert "registers no CLI" in project.paw("remove-cli", "mine", code=1).stderr


def test_a_command_that_does_not_exist_is_not_registered(project):
    assert "not a program" in project.paw("add-cli", "x", "no-such-program", code=1).stderr
    assert not config.user_path().exists()


@pytest.mark.parametrize(
    "text",
    [
        "clis.a.command = 'cat'\nmouse = false\n[broker]\nport = 0\n",
        "clis = { a = { command = 'cat' } }\r\nmouse = false",
        "[clis]\na.command = 'cat'\nz = { command = 'cat' }",
        "[clis.z]\ncommand = 'cat'\n[broker]\nport = 0\n[clis.a]\ncommand = 'cat'\n",
        "[clis.a]\r\ncommand = 'cat'\r\n[clis.a.env]\r\nX = '1'\r\n",
    ],
)
def test_an_edit_changes_nothing_else_however_the_file_is_laid_out(text):
    path, meant = config.user_path(), tomllib.loads(text)
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())
    register_cli("b.c", "cat -u", None)
    register_cli("a", "sh", "A")
    meant["clis"]["b.c"] = {"command": "cat -u"}
    meant["clis"]["a"] |= {"command": "sh", "display_name": "A"}
    assert tomllib.loads(path.read_text()) == meant
    unregister_cli("a")
    del meant["clis"]["a"]
    assert tomllib.loads(path.read_text()) == meant


def test_a_comment_stays_with_the_table_below_it():
    path, rest = config.user_path(), "# Two fit my screen.\n[layout]\npanes_per_window = 2\n"
    path.parent.mkdir(parents=True)
    path.write_text(f"[clis.a]\n# Mine.\ncommand = 'cat'\n\n{rest}")
    register_cli("b", "cat", None)
    unregister_cli("a")
    assert path.read_text() == f'{rest}\n[clis.b]\ncommand = "cat"\n'
