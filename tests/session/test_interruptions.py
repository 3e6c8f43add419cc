"""Signals and kills at chosen moments."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.ledger import Ledger, command
from tests.support.processes import end_marked, marked, until
from tests.support.project import program, run


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signals_from_the_checkout_on_and_all_through_the_undo(project, sabotaged, number):
    done = sabotaged(project, command("start", "a"), number, AT="8")
    assert done.returncode == 130
    assert project.branches() == ["main"] and not list(project.root.parent.glob("app-*"))
    assert not (project.root / ".git/git-paw/session.json").exists()
    until(lambda: not marked())


def test_the_empty_folder_that_an_interrupted_git_leaves_is_undone(project):
    program(
        "git", 'case "$*" in "worktree add"*) mkdir ../app-a; exit 143 ;; esac; exec "$REAL" "$@"'
    )
    assert "exit 143" in project.paw("start", "--branches", "a", "--cli", "cat", code=1).stderr
    assert project.branches() == ["main"] and not list(project.root.parent.glob("app-*"))


def test_a_first_signal_during_the_undo_of_a_failure_waits_for_it(project, sabotaged):
    project.git("config", "core.hooksPath", program("post-checkout", "exit 1").parent)
    done = sabotaged(project, command("start", "a"), signal.SIGINT, LIKE="--walk-reflogs")
    assert done.returncode == 130
    assert project.branches() == ["main"] and not list(project.root.parent.glob("app-*"))


@pytest.mark.parametrize(
    ("verb", "call", "words"),
    [
        ("add", "read-tree", "killed while adding"),
        ("force", "symbolic-ref", "killed while removing"),
        ("force", "--no-deref", "on its way"),
        ("stop", "source-file", "was killed"),
    ],
)
def test_doctor_says_what_a_kill_left(tmp_path, sabotaged, verb, call, words):
    ledger = Ledger.open(tmp_path / "work")
    ledger.start("a", "spare")
    ledger.work(ledger.worktree("a"), "staged")
    branch = "b" if verb == "add" else "a"
    assert sabotaged(ledger, command(verb, branch), signal.SIGKILL, LIKE=call).returncode == -9
    assert words in " ".join(ledger.paw("doctor", code=None).stdout.split())
    ledger.collect_garbage()
    ledger.check()
    assert "killed" not in ledger.paw("doctor", code=None).stdout.replace(str(tmp_path), "")


def test_a_removal_whose_git_was_killed_with_it(project):
    project.start("a")
    project.write({"new": "x"}, project.worktree("a"))
    wrapper = program(
        "git",
        'case "$*" in *--no-deref*) touch HEAD.lock; kill -9 $PPID ;; *) exec "$REAL" "$@"; esac',
    )
    project.paw("remove", "a", "--force", code=-9)
    wrapper.unlink()
    assert project.status()["worktrees"] == []
    assert "[a]" not in project.git("worktree", "list")
    project.paw("restore", "a")
    assert project.git("status", "-sb", cwd=project.worktree("a")) == "## a\n?? new"


@pytest.mark.parametrize("user_wrote", [False, True])
@pytest.mark.parametrize("by", ["Ctrl-C", "power cut"])
def test_cut_short_in_the_middle_of_a_checkout(project, tmp_path, by, user_wrote):
    project.commit({".gitattributes": "z filter=slow\n", "z": "z"})
    project.commit(dict.fromkeys(["opened", "begun", "shortened"], "line\n" * 2000))
    project.git("config", "filter.slow.smudge", "touch ../$(basename $PWD).reached; sleep 600")
    starting = subprocess.Popen(["git-paw", *command("start", "a")], cwd=project.root)
    until((tmp_path / "app-a.reached").exists)
    # As git leaves a file when it is killed after opening it, or while writing it.
    os.truncate(tmp_path / "app-a/opened", 0)
    os.truncate(tmp_path / "app-a/begun", 8192)
    if user_wrote:
        project.write({"mine": "x", "shortened": "line\n"}, tmp_path / "app-a")
    if by == "Ctrl-C":
        starting.send_signal(signal.SIGINT)
    else:
        for each in marked():  # First, so that none can clean up after another.
            with contextlib.suppress(psutil.Error):
                each.suspend()
        end_marked(os.environ["PAW_TEST_MARK"])
    starting.wait()
    project.git("config", "--unset", "filter.slow.smudge")
    project.start("a")
    assert project.agent("a")["dirty"] == 0
    kept = [sorted(item["kept"]) for item in project.json("restore")["trash"]]
    assert kept == ([["mine", "shortened"]] if user_wrote else [])


def test_a_signal_that_lands_in_a_finalizer_still_interrupts():
    script = """if True:
        import signal, time
        from git_paw import lifetime
        class Doomed:
            def __del__(self):
                signal.raise_signal(signal.SIGTERM)
        lifetime.interrupt_on_signals()
        try:
            Doomed()
            time.sleep(60)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run("python", "-c", script).stdout == "interrupted\n"


def test_the_crash_script_runs():
    script = Path(__file__).parents[2] / "scripts/crash-test"
    said = run("python", script, "--kills", "10", "--concurrency", "8").stdout
    assert "10 kills" in said and "8 commands in bursts" in said
