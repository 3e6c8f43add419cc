import json
import os
import stat
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path

import psutil
import pytest

from tests.support.processes import marked, until
from tests.support.project import program, run, tmux
from tests.support.terminal import Terminal


def nothing_was_made(project):
    assert project.status() == {"session": None}
    assert project.branches() == ["main"]
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert not list(project.root.parent.glob("app-*"))
    assert not (project.root / ".git-paw/sessions").exists()
    until(lambda: not marked())


def test_each_agent_gets_a_branch_a_worktree_and_a_pane(project):
    done = project.start("feat/a", "Fix/B.2")
    assert f"main ({project.git('rev-parse', '--short=7', 'HEAD')})" in done.stdout
    assert "tmux attach" in done.stdout
    found = project.discovery()
    assert found["session_name"] == "paw-app"
    assert [agent["branch_id"] for agent in found["agents"]] == ["feat-a", "fix-b-2"]
    for agent in found["agents"]:
        path = project.root.parent / f"app-{agent['branch_id']}"
        assert agent["worktree_path"] == str(path)
        assert (path / "README.md").read_text() == "hello\n"
        assert project.git("status", "-sb", cwd=path) == f"## {agent['branch']}"
        pane = ("display-message", "-p", "-t", agent["pane_id"])
        until(lambda pane=pane: tmux(*pane, "#{pane_current_command}") == "cat")
        assert tmux(*pane, "#{pane_current_path}") == str(path)
        assert agent["branch"] in tmux(*pane, "#{E:pane-border-format}")
    assert [agent["agent_id"] for agent in project.broker()["agents"]] == ["feat-a", "fix-b-2"]
    assert project.git("status", "--porcelain") == ""
    (receipt,) = Path(os.environ["XDG_DATA_HOME"]).glob("git-paw/sessions/*.json")
    assert json.loads(receipt.read_text())["repo_path"] == str(project.root)


def test_the_pane_has_the_callers_environment_and_its_own(project):
    old = dict.fromkeys(("API_KEY", "REVOKED_KEY", "CLAUDECODE"), "yesterday")
    run("tmux", "new-session", "-d", "-s", "yesterday", "cat", env=old)
    env = {"API_KEY": "today", "CLAUDECODE": "1"}
    project.paw("start", "--branches", "a,b", "--cli", "cat", env=env)
    seen = []
    for branch in "ab":
        pane = project.wait_for_state(branch, "running")["pane_id"]
        process = psutil.Process(int(tmux("display-message", "-p", "-t", pane, "#{pane_pid}")))
        until(lambda process=process: process.name() == "cat")
        seen.append(process.environ())
    broker = project.status()["broker"]
    assert seen[0]["API_KEY"] == "today"
    assert not {"CLAUDECODE", "REVOKED_KEY"} & seen[0].keys()
    assert (seen[0]["GIT_PAW_AGENT_ID"], seen[0]["GIT_PAW_BRANCH"]) == ("a", "a")
    assert seen[0]["GIT_PAW_PORT"] != seen[1]["GIT_PAW_PORT"]
    assert seen[0]["GIT_PAW_BROKER_URL"] == broker["url"]
    assert seen[0]["GIT_PAW_BROKER_TOKEN"] == Path(broker["token_file"]).read_text()
    assert not list((project.root / ".git/git-paw").rglob("orders"))


def test_the_broker_needs_its_token(project):
    project.start("a")
    broker = project.status()["broker"]
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(f"{broker['url']}/status")
    assert refusal.value.code == 401
    assert stat.S_IMODE(os.stat(broker["token_file"]).st_mode) == 0o600


def test_a_session_can_do_without_a_broker(project):
    project.configure("[broker]\nenabled = false\n")
    project.start("a")
    assert project.status()["broker"] is None


def test_25_agents_stay_readable(project):
    project.start(*(f"feat/{number}" for number in range(25)))
    panes = tmux("list-panes", "-a", "-F", "#{window_id} #{pane_width} #{pane_height}").split("\n")
    assert len(panes) == 25
    assert max(Counter(pane.split()[0] for pane in panes).values()) == 4
    if tmux("-V").startswith("tmux 3.2"):  # Its first window is 80 by 24 until a client attaches.
        panes = panes[4:]
    assert all(int(pane.split()[1]) >= 80 and int(pane.split()[2]) >= 20 for pane in panes)


def test_too_many_agents_are_refused(project):
    names = ",".join(f"b{number}" for number in range(33))
    assert "at most 32" in project.paw("start", "--branches", names, "--cli", "cat", code=1).stderr
    nothing_was_made(project)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--branches", "a", "--cli", "no-such-cli"], 1, "add-cli"),
        (["--branches", "a,b c", "--cli", "cat"], 1, "not a valid branch name"),
        (["--branches", "a,main", "--cli", "cat"], 1, "checked out in"),
        (["--branches", "a,a/b", "--cli", "cat"], 1, "cannot have both"),
        (["--branches", "a", "--cli", "cat", "--base", "nowhere"], 1, "names no commit"),
        (["--branches", "a,a", "--cli", "cat"], 2, "twice"),
        (["--cli", "cat"], 2, "--branches"),
    ],
)
def test_a_refusal_changes_nothing(project, arguments, code, words):
    assert words in project.paw("start", *arguments, code=code).stderr
    nothing_was_made(project)


def test_a_dry_run_changes_nothing(project):
    assert "Would launch" in project.start("a", flags=["--dry-run"]).stdout
    nothing_was_made(project)
    assert not (project.root / ".git/git-paw").exists()


def test_a_failing_checkout_hook_is_shown_and_undone(project):
    project.write({".git/hooks/post-checkout": "#!/bin/sh\necho no licence >&2; exit 3\n"})
    (project.root / ".git/hooks/post-checkout").chmod(0o755)
    assert "no licence" in project.paw("start", "--branches", "a,b", "--cli", "cat", code=1).stderr
    nothing_was_made(project)


def test_a_failing_tmux_is_shown_and_undone(project):
    program("tmux", 'case "$*" in *source-file*) echo broken >&2; exit 1;; esac; exec $REAL "$@"')
    assert "broken" in project.paw("start", "--branches", "a", "--cli", "cat", code=1).stderr
    nothing_was_made(project)


def test_the_supervisor_runs_in_the_main_checkout_and_is_no_agent(project):
    project.start("a", flags=["--supervisor"])
    until(
        lambda: str(project.root) in tmux("list-panes", "-aF", "#{pane_current_path}").split("\n")
    )
    project.paw("add", "b")
    project.paw("remove", "a")
    assert [agent["branch"] for agent in project.discovery()["agents"]] == ["b"]
    assert project.status()["supervisor"] == "running"


def test_start_adds_what_is_missing_and_relaunches_only_the_dead(project):
    project.start("a", "b")
    pids = ("list-panes", "-a", "-F", "#{pane_pid}")
    project.wait_for_state("b", "running")
    first, second = tmux(*pids).split()
    tmux("send-keys", "-t", project.agent("b")["pane_id"], "C-d")
    assert project.wait_for_state("b", "exited")["exit_code"] == 0
    project.paw("start", "--branches", "a,c")
    now = tmux(*pids).split()
    assert len(now) == 3 and first in now and second not in now
    assert project.agent("c")["cli"] == "cat"


def test_a_crashed_session_comes_back_with_its_work(project):
    project.start("a")
    project.write({"notes": "mine"}, project.worktree("a"))
    tmux("kill-server")
    until(lambda: project.status()["status"] == "stale")
    until(lambda: not marked())  # The broker ends with its session.
    project.paw("start")
    assert project.wait_for_state("a", "running")["dirty"] == 1
    assert project.broker()["agents"][0]["agent_id"] == "a"


def test_on_a_terminal_it_attaches(project):
    terminal = Terminal("git", "paw", "--branches", "feat/a", "--cli", "cat", cwd=project.root)
    terminal.expect("─ feat/a ")
    assert tmux("list-clients", "-F", "#{session_name}") == "paw-app"


def test_inside_tmux_it_switches_the_client(project):
    terminal = Terminal("tmux", "new-session", "-s", "mine", "sh", cwd=project.root)
    terminal.expect("[mine]")
    terminal.type("git paw start --branches a --cli cat\n")
    until(lambda: tmux("list-clients", "-F", "#{session_name}") == "paw-app")


def test_add_needs_a_session_and_a_new_branch(project):
    assert "no session" in project.paw("add", "a", code=1).stderr
    project.start("a")
    assert "already has an agent" in project.paw("add", "a", code=1).stderr


def test_child_worktrees_keep_the_status_clean(project):
    project.write(
        {"git-paw/config.toml": 'worktree_placement = "child"'}, os.environ["XDG_CONFIG_HOME"]
    )
    project.start("a")
    assert project.worktree("a") == project.root / ".git-paw/worktrees/a"
    assert project.git("status", "--porcelain") == ""
    project.paw("purge", "--force")
    assert not (project.root / ".git-paw").exists()
