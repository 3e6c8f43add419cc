import sys
import tomllib
from pathlib import Path

import pytest

from git_paw.shell import shipped
from tests.support.project import run

ROOT = Path(__file__).parents[2]


def test_the_generated_files_are_up_to_date():
    run(sys.executable, ROOT / "scripts/generate", "--check")


def offered(project, *words):
    """The values that the engine of all three shells gives."""
    line = 'source "$0"; sh -c "$__git_paw_engine" bash git-paw "$@"'
    done = run("bash", "-c", line, shipped.FOLDER / "bash/git-paw", *words, cwd=project.root)
    return done.stdout.splitlines()[2:]


@pytest.mark.parametrize(
    "text",
    [
        '[clis.one]\ncommand = "a"\n[clis.one.env]\nA = "b"\n[clis."two 2"] # [clis.no]',
        "\ufeff[clis.one]\r\n#[clis.no]\r\n  [ clis . 'two 2' ]\r\n",
        '[clis]\none = { command = "a" }\n"two 2".command = "b"\n[broker]\nport = 0\n',
        'mouse = true\nclis.one.command = "a"\nclis."two 2" = {}\n[presets.no]\n',
    ],
)
def test_names_are_read_from_a_config_as_toml_reads_them(project, text):
    project.write({Path.home() / ".config/git-paw/config.toml": text})
    assert offered(project, "remove-cli", "") == list(tomllib.loads(text.lstrip("\ufeff"))["clis"])


def test_a_branch_that_is_also_on_a_remote_is_offered_once(project):
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    assert offered(project, "add", "") == ["main"]
