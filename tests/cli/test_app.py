import re
import sys

import pytest

from git_paw import __version__
from git_paw.cli.app import HIDDEN, SECTIONS
from tests.support.project import run

COMMANDS = [name for names in SECTIONS.values() for name in names]


def test_git_finds_it():
    assert run("git", "paw", "--version").stdout == f"git-paw {__version__}\n"


def test_the_help_lists_every_command_but_the_hidden():
    text = run("git", "paw", "-h").stdout
    listed = [line.split()[0] for line in text.splitlines() if line.strip()]
    assert set(COMMANDS) <= set(listed)
    assert not any(name in text for name in HIDDEN)
    assert "..." not in text.partition("\n")[2], "a summary is too long for its line"


@pytest.mark.parametrize("name", COMMANDS + HIDDEN)
def test_every_help_fits_80_columns(name):
    text = run("git-paw", name, "-h").stdout
    assert text.startswith(f"Usage: git paw {name}")
    assert re.fullmatch(r"Usage: git paw \S+( (\w+|\[\w+\])(\.\.\.)?)+", text.splitlines()[0])
    assert not re.search(r"<(str|list)\b", text)
    assert max(map(len, text.splitlines())) <= 80


def test_a_mistyped_command_is_a_usage_error_with_a_suggestion():
    assert "'status'" in run("git-paw", "staus", code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "named", "helped"),
    [
        ("path", "AGENT", "git paw path"),
        ("completions", "bash, zsh, fish", "git paw completions"),
        ("status --jsn", "--json", "git paw status"),
        ("start --specs-format x", "superpowers", "git paw start"),
        ("hook instal", "'install'", "git paw hook"),
        ("start --cli", "--cli", "git paw"),
        ("report DONE", "'STATUS': 'DONE' is not one of", "git paw report"),
        ("peek a -n x", "'x' is not a whole number", "git paw peek"),
        ("peek a -n 0", "'0' is not a whole number", "git paw peek"),
        ("wait --timeout nan", "'nan' is not a number of at least 0", "git paw wait"),
        ("intent a --valid-for 4294967296", "is not a whole number", "git paw intent"),
    ],
)
def test_the_parser_complains_in_the_voice_of_every_error(arguments, named, helped):
    text = run("git-paw", *arguments.split(), code=2).stderr
    assert text.startswith("error: ") and named in text
    assert text.endswith(f"{helped} -h\n")
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "arguments",
    ["status", "start --branches a --no-supervisor", "report done x", "intent a b", "hook run o u"],
)
def test_arguments_that_need_no_converting_load_no_pydantic(arguments):
    done = run(sys.executable, "-X", "importtime", "-m", "git_paw", *arguments.split(), code=1)
    assert "not in a git repository" in done.stderr
    assert " typer" in done.stderr and "pydantic" not in done.stderr


def test_outside_a_repository_it_says_so():
    assert "not in a git repository" in run("git-paw", "status", code=1).stderr
