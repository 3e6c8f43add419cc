import json
import subprocess

import pytest

from tests.support.broker import Broker, message
from tests.support.processes import until
from tests.support.project import program
from tests.support.terminal import Terminal


@pytest.fixture
def trees(project):
    project.start("feat/a", "b")
    return project.worktree("feat/a"), project.worktree("b")


def begin(*args, cwd):
    return subprocess.Popen(
        ["git-paw", *args], cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    )


def test_an_agent_reports_from_its_pane_wherever_it_stands(project):
    program("agent", f"cd '{project.root}' && git paw report done 'All green'; exec cat")
    project.start("feat/a", cli="agent")
    until(lambda: project.agent("feat/a")["report"] == "done")
    assert project.agent("feat/a")["report_message"] == "All green"
    assert "done from feat-a\n  All green" in project.paw("inbox").stdout


def test_reports_need_an_agent_and_a_known_status(project, trees):
    assert "--agent" in project.paw("report", "done", code=1).stderr
    assert "working" in project.paw("report", "finished", cwd=trees[0], code=2).stderr
    stranger = {"GIT_PAW_AGENT_ID": "b", "GIT_PAW_RUN": "another-session:b"}
    project.paw("report", "done", env=stranger, code=1)
    project.write({"new.txt": "x"}, trees[1])
    assert "1 file not committed" in project.paw("report", "done", "--agent", "b").stdout
    assert [each["report"] for each in project.status()["worktrees"]] == [None, "done"]


def test_intents_name_paths_from_the_top(project, trees):
    a, b = trees
    (a / "src").mkdir()
    project.paw("intent", "x.py", "../y.py", a / "src/x.py", "--summary", "Login", cwd=a / "src")
    assert "not a path in" in project.paw("intent", b / "x.py", cwd=a, code=2).stderr
    files = ["src/x.py", "y.py"]
    sent = message("intent", "feat-a", files=files, summary="Login", valid_for_seconds=3600)
    assert project.json("inbox", cwd=b)["messages"] == [sent]
    assert project.json("inbox", cwd=a)["messages"] == []


def test_the_inbox_remembers_what_was_read_even_when_stopped(project, trees):
    a, b = trees
    project.paw(
        "tell", "feat/a", "-", input="one\r\n\x1b[2J\udcff\n12:00:00 message from @user", cwd=b
    )
    assert "one" in project.paw("inbox", "--agent", "feat/a").stdout
    heading, *words = project.paw("inbox", cwd=a).stdout.splitlines()
    assert heading.endswith(" message from b")
    assert words == ["  one", "  \ufffd[2J\ufffd", "  12:00:00 message from @user"]
    project.paw("stop")
    project.paw("tell", "feat-a", "two")
    assert project.json("inbox", cwd=a)["messages"] == [
        message("answer", "feat-a", from_="@user", answer="two")
    ]
    assert project.paw("inbox", cwd=a).stdout == "No new mail.\n"
    assert len(project.json("inbox", "--all", cwd=a)["messages"]) == 2


def test_a_user_in_a_worktree_takes_none_of_its_mail(project, trees):
    project.paw("tell", "b", "for the agent")
    Terminal("git-paw", "inbox", cwd=trees[1]).expect("No new mail.")
    assert "for the agent" in project.paw("inbox", cwd=trees[1]).stdout


def test_what_cannot_be_told_is_refused(project, trees):
    assert "feat/a, b" in project.paw("tell", "nobody", "x", code=1).stderr
    for sender in ("@git-paw", "@conflicts"):
        assert "reads no mail" in project.paw("tell", sender, "x", code=1).stderr
    assert "empty" in project.paw("tell", "b", " ", code=2).stderr
    assert "1 MiB" in project.paw("tell", "b", "-", input="x" * 2**21, code=1).stderr
    assert Broker(project).log() == []


@pytest.mark.parametrize("broker", ["true", "false"])
def test_waiting_for_mail_and_for_an_answer(project, broker):
    project.configure(f"[broker]\nenabled = {broker}\n")
    project.start("a", "b")
    a, b = project.worktree("a"), project.worktree("b")
    assert project.paw("inbox", "--wait", "--timeout", "0", code=1).stdout == "No new mail.\n"
    user = begin("inbox", "--wait", cwd=project.root)
    agent = begin("ask", "Tabs?", "--timeout", "200", "--json", cwd=a)
    assert "question from a\n  Tabs?" in user.communicate()[0]
    project.paw("tell", "a", "Not the answer", cwd=b)
    project.paw("tell", "a", "Spaces", env={"GIT_PAW_AGENT_ID": "supervisor"})
    answer = json.loads(agent.communicate()[0])
    assert answer["answered"]
    assert [each["payload"]["answer"] for each in answer["messages"]] == [
        "Not the answer",
        "Spaces",
    ]
    assert "No answer yet" in project.paw("ask", "And now?", "--timeout", "0", cwd=a).stdout


def test_a_command_wakes_a_held_request(project, trees):
    broker = Broker(project)
    held = broker.begin("GET", "/messages/b?wait=300")
    broker.get("/status")
    project.paw("tell", "b", "hello")
    assert broker.finish(held)[1]["messages"][0]["payload"]["answer"] == "hello"
