"""Tab in real shells, set up as a user would: the wheel, `shell install` and its advice."""

import os
import shlex
from pathlib import Path

import pytest

from tests.support.processes import until
from tests.support.project import program, run
from tests.support.shells import SHELLS, Shell, write_rc

AWKWARD = ["a$(touch${IFS}ran)", "b`>ran`;x&y|z", "c'q\"r", "d!e#f{g}(h)", "e=f@g", "fé/日本"]


@pytest.fixture(params=SHELLS)
def name(request, installed, monkeypatch):
    """A shell whose user has installed git-paw."""
    monkeypatch.setenv("PATH", f"{installed}{os.pathsep}{os.environ['PATH']}")
    write_rc(request.param)
    return request.param


@pytest.fixture
def shell(name, project):
    for needed in project.json("shell", "install")["needed"]:
        with open(needed["file"], "a") as rc_file:
            print(needed["line"], file=rc_file)
    program("codex", "exec cat")
    return Shell(name, project.root)


def tidy(words):
    """fish ends each item of a list with a comma. An empty item counts for nothing."""
    return [",".join(filter(None, word.split(","))) for word in words]


def check(shell, cases):
    got = {line: tidy(shell.words(line)) for line in cases}
    assert got == {line: shlex.split(expected) for line, expected in cases.items()}


def test_commands_flags_and_choices_start_no_python(shell, project):
    for executable in ("git-paw", "loopd", "python", "python3"):
        program(executable, 'touch "$HOME/python-ran"')
    cases = {
        "git paw pur\t--fo\t": "git paw purge --force",
        "git-paw pur\t--fo\t": "git-paw purge --force",
        "loopd sel\t--dee\t": "loopd selftest --deep",
        "git paw shell ini\tzs\t": "git paw shell init zsh",
        "git paw --branc\tx --detac\t": "git paw --branches x --detach",
        "git paw start --no-sup\t": "git paw start --no-supervisor",
        "git paw\tpur\t": "git paw purge",
        "git paw add x --cli ./READM\t": "git paw add x --cli ./README.md",
        "git paw wait --until id\t": "git paw wait --until idle",
        "git paw selfte\t": "git paw selfte",
        "git paw status READM\t": "git paw status READM",
        "loopd run --config READM\t--dee\t": "loopd run --config README.md --deep",
        "git paw add --prompt-file READM\tx": "git paw add --prompt-file README.md x",
        "loopd run --config=READM\t": "loopd run --config=README.md",
        "loopd run --config x -- code\t": "loopd run --config x -- codex",
    }
    check(shell, cases)
    assert not (Path.home() / "python-ran").exists()


def test_a_listing_describes_commands(shell):
    assert "Add an agent to the session" in shell.offers("git paw add", "Register a CLI")


def test_a_listing_describes_flags(shell):
    assert "Do not attach" in shell.offers("git paw start --d", "Show what would happen")


def test_a_listing_says_what_a_negative_flag_turns_off(shell):
    assert "Turn --rebase off" in shell.offers("git paw start --no-", "Turn --supervisor off")


def test_live_values(shell, project):
    project.start("feat/login", "Fix/Crash", "old/work")
    project.write({"notes": "unsaved"}, project.worktree("old/work"))
    project.paw("remove", "old/work", "--force")
    project.git("branch", "feat/logo")
    project.git("tag", "v1.2")
    project.git("update-ref", "refs/remotes/origin/theirs", "HEAD")
    project.paw("add-cli", "mine", "cat")
    project.configure('[presets.web]\nbranches = ["a"]\n')
    cases = {
        "git paw remove feat/l\t": "git paw remove feat/login",
        "git paw remove --force fix-c\t": "git paw remove --force fix-crash",
        "git paw remove feat/login Fi\t": "git paw remove feat/login Fi",
        "git paw restore ol\t": "git paw restore old/work",
        "git paw add --cli mine the\t": "git paw add --cli mine theirs",
        "git paw add x --base v1\t": "git paw add x --base v1.2",
        "git paw add x --base=origin/t\t": "git paw add x --base=origin/theirs",
        "git paw start --branches feat/login,feat/\t,mai\t": (
            "git paw start --branches feat/login,feat/logo,main"
        ),
        "git paw start --branches=main,the\t": "git paw start --branches=main,theirs",
        "git paw add x --cli code\t": "git paw add x --cli codex",
        "git paw remove-cli \t": "git paw remove-cli mine",
    }
    check(shell, cases)
    shell.enter(f"cd {project.worktree('Fix/Crash')}")
    check(shell, {"git paw remove feat/l\t": "git paw remove feat/login"})
    shell.enter("cd ..")
    cases = {
        "git paw remove feat/l\t": "git paw remove feat/l",
        "git -C app paw remove feat/l\t": "git -C app paw remove feat/login",
    }
    check(shell, cases)
    assert "fatal" not in shell.terminal.screen()


def test_the_supervisor_is_offered_where_it_is_taken(shell, project):
    project.paw("start", "--cli", "cat", "--branches", "a", "--supervisor", "--detach")
    cases = {
        "git paw peek su\t": "git paw peek supervisor",
        "git paw peek \t": "git paw peek a",
        "git paw tell us\t": "git paw tell user",
        "git paw remove su\t": "git paw remove su",
    }
    check(shell, cases)


def test_a_branch_name_stays_text(shell, project):
    for branch in AWKWARD:
        project.git("branch", f"x/{branch}")
    for branch in AWKWARD:
        assert shell.words(f"git paw add x/{branch[0]}\t")[3:] == [f"x/{branch}"]
    listed = shell.words("git paw start --branches x/a\t,x/e=\t,x/c\\'\t")[4:]
    assert tidy(listed) == [",".join(f"x/{AWKWARD[i]}" for i in (0, 4, 2))]
    assert shell.words("git paw add 'x/a\t")[3:] == [f"x/{AWKWARD[0]}"]
    assert shell.words("git paw add x/e=f@\t")[3:] == ["x/e=f@g"]
    assert not (project.root / "ran").exists()


def test_zsh_finds_it_on_fpath_and_its_matchers_apply(project):
    project.git("branch", "feat/login")
    project.paw("shell", "install")
    write_rc(
        "zsh",
        "fpath+=(~/.local/share/zsh/site-functions); compinit\n"
        "zstyle ':completion:*' matcher-list '' 'l:|=*'\n",
    )
    cases = {"git paw add logi\t": "git paw add feat/login", "loopd ru\t": "loopd run"}
    check(Shell("zsh", project.root), cases)


def test_the_call_that_gits_own_zsh_wrapper_makes(project):
    """Debian ships no such wrapper, so this `_git` calls as it does."""
    project.paw("shell", "install")
    write_rc(
        "zsh",
        "fpath+=(~/.local/share/zsh/site-functions); compinit\n"
        "under_ksh() { emulate -L ksh; declare -f _git_paw >/dev/null && _git_paw }\n"
        "_git() { local _ret=1; (( CURRENT-- )); words=($words); under_ksh; return _ret }\n",
    )
    cases = {"git paw add \t--base mai\t": "git paw add main --base main"}
    check(Shell("zsh", project.root), cases)


def test_init_gives_completions_paw_cd_and_the_prompt(name, project):
    project.start("feat/a$b")
    worktree = project.worktree("feat/a$b")
    load = f'eval "$(git paw shell init {name})"\n'
    write_rc(name, "git paw shell init fish | source\n" if name == "fish" else load)
    shell = Shell(name, project.root)
    check(shell, {"git-paw pur\t": "git-paw purge", "paw pur\t": "paw purge"})
    shell.enter("paw cd nobody")
    shell.terminal.expect("no agent 'nobody'")
    shell.enter("paw cd fe\t")
    assert shell.words('"$PWD"') == [str(worktree)]
    shell.enter("paw --version")
    shell.terminal.expect("git-paw 0.")


@pytest.mark.parametrize("shell_name", SHELLS)
def test_the_prompt_segment(shell_name, project, tmp_path):
    script = tmp_path / "init"
    script.write_text(project.paw("shell", "init", shell_name).stdout)
    program("git-paw", 'touch "$HOME/python-ran"')
    status = "$status" if shell_name == "fish" else "$?"

    def segment(summary, arguments="", cwd=project.root):
        project.write({".git/git-paw/summary": summary})
        line = f"source {script}; false; paw_prompt {arguments}; echo {status}"
        done = run(shell_name, "-c", line, cwd=cwd)
        assert done.stderr == ""
        assert done.stdout.endswith("1\n"), "the last command's status was lost"
        return done.stdout.removesuffix("1\n")

    alive, dead = os.getpid(), run("sh", "-c", "echo $$").stdout
    assert segment(f"3 0 {alive}\n") == "paw:3 "
    assert segment(f"3 2 {alive}\n", "'[%s]'") == "[paw:3 (2 waiting)]"
    assert segment(f"3 2 {dead}") == ""
    assert segment(f"$(id) 2 {alive}\n") == ""
    assert segment("") == ""
    assert segment(f"3 2 {alive}\n", cwd=tmp_path) == ""
    assert not (Path.home() / "python-ran").exists()


def test_the_prompt_segment_follows_a_real_session(project):
    def segment():
        line = 'eval "$1"; paw_prompt'
        return run("bash", "-c", line, "bash", init, cwd=worktree).stdout

    init = project.paw("shell", "init", "bash").stdout
    project.start("a", "b")
    worktree = project.worktree("a")
    until(lambda: segment() == "paw:2 ")
    project.paw("stop", "--force")
    assert segment() == ""
