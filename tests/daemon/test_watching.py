import contextlib
import os
import re
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from git_paw.broker.messages import Intent, Regions
from git_paw.daemon.edits import Edits
from git_paw.daemon.notify import Event, Trees
from git_paw.git.repo import discover
from git_paw.landing.intents import overlaps
from git_paw.session.state import record
from tests.support.landing import feedback, lines
from tests.support.processes import daemon, until
from tests.support.project import run

linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")


@pytest.fixture
def pair(project):
    project.commit({"f": lines(), "g": lines()})
    project.start("a", "b", "c")
    return project.worktree("a"), project.worktree("b")


def told(project, agent_id, number):
    """The files of each warning, once there are `number`."""
    found = until(lambda: len(all_ := feedback(project, agent_id)) >= number and all_)
    return [re.findall("(?m)^  (.*)", text) for text in found]


def test_both_are_told_once_even_across_a_restart_and_again_if_it_grows_or_returns(project, pair):
    a, b = pair
    project.write({"f": lines(l1="a")}, a)
    project.write({"f": lines(l1="b")}, b)
    assert told(project, "a", 1) == told(project, "b", 1) == [["f"]]
    assert "conflicts with that of b" in feedback(project, "a")[0]
    project.commit({"f": lines(l1="still b")}, b)
    warned = project.root / ".git/git-paw/agents/.daemon/warned.json"
    until(warned.exists)
    daemon().kill()
    for path in pair:
        project.write({"new/deep/file": path.name}, path)
    assert told(project, "b", 2) == [["f"], ["f", "new/deep/file"]]
    project.write({"f": lines(l1="still b"), "new/deep/file": b.name}, a)
    until(lambda: warned.read_text().strip() == "{}")
    project.write({"new/deep/file": "differs again"}, a)
    assert told(project, "b", 3)[2:] == [["new/deep/file"]]
    assert not feedback(project, "c")


def test_a_moving_base_and_a_new_agent_are_watched(project, pair):
    project.write({"f": lines(l1="a")}, pair[0])
    project.commit({"f": lines(l1="main")})
    assert told(project, "a", 1) == [["f"]] and "git merge main" in feedback(project, "a")[0]
    project.paw("add", "d")
    for path in (pair[1], project.worktree("d")):
        project.write({"g": lines(l1=path.name)}, path)
    assert told(project, "d", 1) == [["g"]]


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("git -c sequence.editor='sed -i 1s/pick/edit/' rebase -i main", "git rebase --continue"),
        ("git bisect start @ main", "git bisect reset"),
    ],
)
def test_the_steps_of_a_rebase_or_bisect_cause_no_warning(project, pair, begin, end):
    a, b = pair
    project.paw("stop")
    project.commit({"f": lines(l1="for a while")}, a)
    project.commit({"f": lines(), "g": lines(l1="a")}, a)
    project.write({"f": lines(l1="b"), "g": lines(l1="b")}, b)
    run("sh", "-ec", begin, cwd=a)
    project.write({"h": "b"}, b)
    project.write({"h": "c"}, project.worktree("c"))
    project.paw("start")
    assert told(project, "c", 1) == [["h"]]
    run("sh", "-ec", end, cwd=a)
    assert told(project, "a", 1) == [["g"]]


def test_overlapping_intents_are_told_once(project, pair):
    for path, names in ((pair[0], ["f", "src"]), (pair[1], ["src/x.py"]), (pair[1], ["src/y.py"])):
        project.paw("intent", *names, cwd=path)
    project.paw("intent", "f", cwd=project.worktree("c"))
    assert told(project, "c", 1) == [["f"]]
    assert told(project, "b", 1) == [["src"]]


def test_intents_for_different_regions_do_not_overlap():
    def intent(*regions):
        return Intent([Regions("./f", list(regions))], "", 60)

    def span(start, end):
        return {"kind": "range", "start_line": start, "end_line": end}

    function = {"kind": "function", "name": "x"}
    assert not overlaps({"a": intent(span(1, 5)), "b": intent(span(6, 9))})
    assert not overlaps({"a": intent(function), "b": intent(function | {"name": "y"})})
    for other in (intent(span(5, 9)), intent(function), intent(), Intent(["f"], "", 60)):
        assert overlaps({"a": intent(span(1, 5)), "b": other}) == {("a", "b"): ["f"]}


def watched_inodes():
    found = set()
    for path in Path("/proc/self/fdinfo").iterdir():
        with contextlib.suppress(OSError):
            found |= {int(n, 16) for n in re.findall(r"inotify wd:\w+ ino:(\w+)", path.read_text())}
    return found


@linux
def test_ignored_files_cost_no_watch_and_no_look(project, pair):
    project.paw("stop")
    a, repo = pair[0], discover(project.root)
    agents = record.load(repo).roster[:1]
    project.write({"node_modules/old/x": "", "src/x": ""}, a)
    with contextlib.closing(Edits(repo)) as edits:

        def noticed():
            found = edits.wait(agents, 0)
            while edits.wait(agents, 0) is not None:
                pass
            return found == {agents[0].key}

        assert noticed()
        project.write({"node_modules/new/x": "", "src/node_modules/y/x": "", "src/.env": ""}, a)
        assert not noticed()
        assert watched_inodes() == {path.stat().st_ino for path in (a, a / "src")}
        shutil.rmtree(a / "src")
        project.write({"src/x": ""}, a)
        assert noticed()
        project.write({os.fsdecode(b"src/\xff"): ""}, a)
        assert noticed()
        project.write({".gitignore": ""}, a)
        assert noticed()
        assert (a / "node_modules/new").stat().st_ino in watched_inodes()


@linux
def test_a_commit_that_touches_no_file_is_noticed_in_a_still_worktree(project, pair, monkeypatch):
    project.paw("stop")
    repo, clock = discover(project.root), [0.0]
    agents = record.load(repo).roster[:1]
    monkeypatch.setattr("git_paw.daemon.edits.time", Mock(monotonic=lambda: clock[0]))
    with contextlib.closing(Edits(repo)) as edits:
        assert edits.wait(agents, 0) == {agents[0].key}
        clock[0] += 60
        assert edits.wait(agents, 0) is None
        run("git", "commit", "--allow-empty", "-m", "Nothing", cwd=pair[0])
        clock[0] += 2
        assert edits.wait(agents, 0) == {agents[0].key}


@linux
@pytest.mark.parametrize("limit", ["watches", "instances"])
def test_without_watches_it_polls_and_doctor_says_so(project, limit):
    # A user namespace has limits of its own, so nobody else's are touched.
    lower = f"echo {int(limit == 'watches')} > /proc/sys/user/max_inotify_{limit}"
    if (
        not shutil.which("unshare")
        or run("unshare", "-Ur", "sh", "-c", lower, code=None).returncode
    ):
        pytest.skip("user namespaces are not available")
    project.commit({"dir/f": ""})
    inside = f"""{lower}
        git-paw start --cli cat --branches a,b
        until git-paw doctor | grep -q 'polled'; do sleep 0.1; done
        echo a > ../app-a/dir/f; echo b > ../app-b/dir/f
        cd ../app-a; git-paw inbox --wait; git-paw stop"""
    assert "dir/f" in run("unshare", "-Ur", "sh", "-ec", inside, cwd=project.root).stdout


def test_whole_tree_watches_drop_events_in_other_folders(tmp_path):
    (tmp_path / "ignored").mkdir()
    with contextlib.closing(Trees()) as trees:
        trees.watch(str(tmp_path), [str(tmp_path)])
        for name in ("ignored/x", "y"):
            (tmp_path / name).touch()
        seen = set()
        until(lambda: seen.update(trees.wait(0.1)) or Event(str(tmp_path), f"{tmp_path}/y") in seen)
    assert not any(event.path.endswith("/x") for event in seen)
