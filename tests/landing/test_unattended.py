import json
import subprocess

import pytest

from tests.support.agents import ScriptedAgents
from tests.support.landing import checks, feedback, lines
from tests.support.processes import until
from tests.support.project import program
from tests.support.terminal import Terminal

WAVE = r"""
save() { git add -A; git commit -qm "$1"; }
handed_back() { until git-paw inbox --wait | grep -q 'Nothing was merged'; do :; done; }
case $GIT_PAW_AGENT_ID in
good)
    sed 's/^line 1$/good/' f > g; mv g f; save Good
    git-paw report done ;;
clash)
    sed 's/^line 1$/clash/' f > g; mv g f; save Clash
    until git show main:f | grep -q good; do sleep 0.1; done
    git-paw report done
    handed_back
    git merge main
    git show main:f | sed 's/^good$/good and clash/' > f; save Repair
    git-paw report done ;;
broken)
    while :; do echo again >> bug; save Bug; git-paw report done; handed_back; done ;;
esac
exec cat
"""


def unattended(project, *flags, code):
    found = project.json("start", "--unattended", "--no-supervisor", *flags, code=code)
    return {each["branch"]: each for each in found["agents"]}


def report(project, branch, *words):
    project.paw("report", *words, cwd=project.worktree(branch))


def test_a_whole_wave(project):
    project.commit({"f": lines()})
    checks(project, "test ! -f bug")
    program("scripted", WAVE)
    done = project.paw(
        "start", "--unattended", "--cli", "scripted", "--branches", "good,clash,broken", code=1
    )
    assert done.stdout.splitlines() == [
        "2 of 3 agents landed.",
        "good: landed",
        "clash: landed after 1 hand-back",
        "broken: stuck: after 3 hand-backs, `test ! -f bug` failed (exit 1)",
    ]
    assert (project.root / "f").read_text() == lines(l1="good and clash")
    assert project.git("log", "main", "--", "bug") == ""
    assert sum("Nothing was merged" in text for text in feedback(project, "broken")) == 3
    assert "Do not merge" in project.paw("inbox", "--agent", "supervisor").stdout
    assert project.status()["supervisor"]
    assert [each["branch"] for each in project.json("prune")["removed"]] == ["good", "clash"]


def test_it_refuses_to_start_without_a_check(project):
    said = project.paw("start", "--unattended", "--cli", "cat", "--branches", "a", code=1).stderr
    assert "test_command" in said
    assert project.status() == {"session": None}


def test_an_agent_that_reports_and_exits_lands(project):
    checks(project, "true")
    program("once", "touch a; git add a; git commit -qm A; git-paw report done")
    assert unattended(project, "--cli", "once", "--branches", "a", code=0)["a"]["landed"]
    assert (project.root / "a").exists()


def test_it_shows_questions_and_what_to_do_about_a_blocked_merge(project):
    checks(project, "true")
    program(
        "asker",
        "git-paw ask Tabs? --timeout 60; echo new > README.md; git commit -qam A\n"
        "git-paw report done",
    )
    project.write({"README.md": "mine"})
    flags = ("--unattended", "--no-supervisor", "--cli", "asker", "--branches", "a")
    terminal = Terminal("git-paw", "start", *flags, cwd=project.root)
    terminal.expect("a asks: Tabs?")
    terminal.expect("\n  To answer: git paw tell a TEXT")
    project.paw("tell", "a", "Spaces")
    assert "\n  Commit or stash them." in terminal.expect("[exit 1]")


def test_each_way_of_being_stuck_ends_the_wave_and_no_dialog_is_answered(project):
    checks(project, "true", "patience_seconds = 1\n")
    agents = ScriptedAgents(project, first="working")
    project.start("dialog", "idle", "blocked", "empty", cli="codex")
    agents.signal("dialog", "waiting")
    for name in ("idle", "blocked", "empty"):
        agents.signal(name, "idle")
    report(project, "blocked", "blocked", "no key")
    report(project, "empty", "done")
    project.paw("ask", "Tabs?", "--timeout", "0", cwd=project.worktree("idle"))
    argv = ["git-paw", "start", "--unattended", "--no-supervisor", "--json"]
    argv += ["--branches", "dead", "--cli", "false"]
    with subprocess.Popen(argv, cwd=project.root, stdout=subprocess.PIPE) as wave:
        until(lambda: agents.typed("idle") or wave.poll() is not None)
        if agents.typed("idle"):  # The reminder woke it.
            project.wait_for_state("idle", "working")
            agents.signal("idle", "idle")
        fates = json.load(wave.stdout)["agents"]
    assert wave.returncode == 1
    words = ["at a dialog", "is idle", "blocked: no key", "no commits", "exited"]
    assert all(word in fate["reason"] for word, fate in zip(words, fates, strict=True)), fates
    assert fates[1]["reason"].endswith("its question: Tabs?")
    assert len(feedback(project, "idle")) == 1
    assert agents.typed("dialog") == ""


@pytest.mark.parametrize("since", ["commit", "task", "feedback", "nothing"])
def test_an_old_done_does_not_count(project, since):
    checks(project, "true")
    project.start("a")
    project.wait_for_state("a", "running")
    project.commit({"a": ""}, project.worktree("a"))
    report(project, "a", "done")
    if since == "commit":
        project.commit({"half": ""}, project.worktree("a"))
    elif since == "task":
        project.paw("send", "a", "One more thing")
    elif since == "feedback":
        checks(project, "false")
        project.paw("merge", code=1)
        checks(project, "true")
    if since != "nothing":
        done = project.paw("merge")
        assert "No agent is done" in done.stdout and "a is left out" in done.stderr
        report(project, "a", "done")
    assert unattended(project, code=0)["a"]["last_merge"]["status"] == "landed"


def test_an_early_warning_and_its_nudge_undo_no_report(project):
    agents = ScriptedAgents(project)
    project.start("a", "b", cli="codex")
    project.commit({"f": "a"}, project.worktree("a"))
    report(project, "a", "done")
    project.write({"f": "b"}, project.worktree("b"))
    until(lambda: agents.typed("a"))
    assert [each["status"] for each in project.json("merge")["merges"]] == ["landed"]
