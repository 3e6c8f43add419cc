import os
import shlex
import shutil
from pathlib import Path

import pytest

from git_paw.cli.app import HIDDEN, SECTIONS
from tests.support.project import run
from tests.support.shells import SHELLS, write_rc


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_uninstall_undoes_install_and_both_repeat(project):
    before = files_in(Path.home())
    first = project.json("shell", "install")
    assert project.json("shell", "install") == first
    assert set(map(Path, first["files"])) == set(files_in(Path.home())) - set(before)
    assert project.json("shell", "uninstall")["files"] == first["files"]
    assert files_in(Path.home()) == before
    assert project.paw("shell", "uninstall").stdout == "Nothing was installed\n"


def test_someone_elses_file_is_neither_replaced_nor_removed(project):
    theirs = Path.home() / ".local/share/bash-completion/completions/loopd"
    project.write({theirs: "complete -W other loopd\n"})
    assert f"Kept {theirs}" in project.paw("shell", "install").stdout
    project.paw("shell", "uninstall")
    assert theirs.read_text() == "complete -W other loopd\n"


@pytest.mark.parametrize("shell", SHELLS)
def test_no_rc_file_is_edited_and_a_line_is_asked_for_only_while_needed(shell, project):
    rc_file = write_rc(shell)
    stock = rc_file.read_text()
    needed = [each["line"] for each in project.json("shell", "install")["needed"]]
    assert rc_file.read_text() == stock
    lines = [line for line in needed if "MANPATH" not in line]
    assert any("site-functions" in line for line in lines) == (shell == "zsh")
    write_rc(shell, "\n".join(lines))
    again = project.json("shell", "install")["needed"]
    assert [each for each in again if "MANPATH" not in each["line"]] == []
    left_over = project.json("shell", "uninstall")["left_over"]
    assert [each["line"] for each in left_over] == (lines if shell == "zsh" else [])


def test_the_wheel_alone_makes_git_paw_help_work(installed):
    env = {"PATH": f"{installed}{os.pathsep}{os.environ['PATH']}", "MANWIDTH": "80"}
    page = run("git", "paw", "--help", env=env)
    for name in (name for names in SECTIONS.values() for name in names):
        assert f"git paw {name}" in page.stdout
    assert not any(f"git paw {name} [" in page.stdout for name in HIDDEN)
    for name in ("git-paw", "loopd"):
        assert run("man", "--warnings", name, env=env).stderr == ""


def test_help_works_after_install_where_only_the_program_is_on_path(installed, tmp_path):
    (tmp_path / "links").mkdir()
    (tmp_path / "links/git-paw").symlink_to(installed / "git-paw")
    system = {str(Path(shutil.which(name)).parent) for name in ("git", "man", "sh")}
    env = {"PATH": os.pathsep.join([str(tmp_path / "links"), *system])}
    assert run("git", "paw", "--help", env=env, code=None).returncode
    advice = run("git", "paw", "shell", "install", env=env).stdout
    (line,) = (line for line in advice.splitlines() if "MANPATH" in line)
    shown = run("sh", "-c", f"{line}; git paw --help && man -w sh", env=env).stdout
    assert "git paw start" in shown


@pytest.mark.parametrize("shell", SHELLS)
def test_what_completions_prints_loads_cleanly(shell, project):
    project.write({"script": project.paw("completions", shell).stdout})
    done = run(shell, "-c", f"source {shlex.quote(str(project.root / 'script'))}")
    assert (done.stdout, done.stderr) == ("", "")


def test_an_unknown_shell_is_a_usage_error(project):
    assert "'bash', 'zsh', 'fish'" in project.paw("completions", "csh", code=2).stderr
