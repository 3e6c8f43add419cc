import contextlib
import http.client
import itertools
import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from git_paw.broker.store import Store
from tests.support.broker import Broker, feedback, message
from tests.support.processes import until


@pytest.fixture
def broker(project):
    project.start("a", "b", "c")
    return Broker(project)


def test_each_type_reaches_its_readers_as_it_was_published(broker):
    merged = {"type": "agent.advanced-main", "from": "supervisor", "merged_branch": "a"}
    merged |= {"new_main_sha": "0" * 40, "base": "main", "merged_at": "2026-01-01T00:00:00Z"}
    files = ["é.py", {"path": "b.py", "regions": [{"kind": "function", "name": "f"}]}]
    routed = [
        (message("status", "a", status="working", modified_files=[], phase="ours"), ""),
        (message("status", "a", status="done"), "supervisor"),
        (message("artifact", "a", status="done", exports=["f"]), "b c supervisor"),
        (message("intent", "b", files=files, summary="s", valid_for_seconds=9), "a c supervisor"),
        (message("blocked", "a", needs="types", from_="c"), "c"),
        (message("question", "b", question="Why?"), "supervisor"),
        (message("answer", "b", from_="supervisor", answer="So.", re="Why?"), "b"),
        (feedback("c", "broken"), "c"),
        (feedback("a-tool", "for a reader that is no agent"), "a-tool"),
        (message("verified", "a", verified_by="supervisor"), "a b c"),
        (merged, "a b c"),
    ]
    assert [broker.publish(each) for each, _ in routed] == list(range(1, len(routed) + 1))
    assert broker.log() == [each for each, _ in routed]
    for name in ("a", "b", "c", "supervisor", "a-tool", "a"):
        assert broker.mail(name) == [each for each, to in routed if name in to.split()]
    assert broker.get("/messages/c?since=10")["messages"] == [merged]
    a, b, c = broker.get("/status")["agents"]
    assert (a["status"], b["status"], c["status"]) == ("blocked", None, None)
    assert a["last_seen_seconds"] >= 0 and b["last_seen_seconds"] >= 0
    assert c["last_seen_seconds"] is None


def test_bad_requests_are_refused_and_harm_nothing(broker):
    good = feedback("a", "x")
    text = json.dumps(good)
    invalid = [
        *("", "{", "[]", "null", text + "x", "[" * 100_000, b"\xff"),
        text.replace('"x"', r'"\ud800"'),
        text[:-1].encode() + b', "more": "\xff"}',
        text[:-1] + ', "more": ' + "[" * 40 + "]" * 40 + "}",
        text[:-1] + ', "more": 1e999}',
        *map(json.dumps, [good | {"type": "other"}, good | {"agent_id": " "}, {"agent_id": "a"}]),
        json.dumps(message("feedback", "a", from_="b", errors=[1])),
        json.dumps(message("intent", "a", files=[], summary="", valid_for_seconds=1)),
        json.dumps(message("intent", "a", files=["f"], summary="", valid_for_seconds=0)),
    ]
    big = json.dumps(feedback("a", "x" * 2**20)).encode()
    refused = [
        *((400, "POST", "/publish", body) for body in invalid),
        (413, "POST", "/publish", big),
        (413, "POST", "/publish", iter([big[:1000], big[1000:]])),
        (415, "POST", "/publish", text, broker.headers | {"Content-Type": "text/plain"}),
        *((400, "GET", f"/log?{q}") for q in ("since=-1", "since=x", "since=" + "9" * 30)),
        *((400, "GET", f"/messages/a?wait={wait}") for wait in ("nan", "-1", "")),
        (404, "GET", "/other"),
        (405, "GET", "/publish"),
    ]
    for headers in ({}, broker.headers | {"Authorization": "Bearer wrong"}):
        refused += [
            (401, "GET", path, None, headers) for path in ("/status", "/log", "/messages/a")
        ]
        refused += [(401, "POST", path, text, headers) for path in ("/publish", "/wake")]
    for expected, *request in refused:
        code, answer = broker.call(*request)
        assert (code, list(answer)) == (expected, ["error"]), str(request)[:200]
    broker.begin("POST", "/publish", "{", broker.headers | {"Content-Length": "99"}).close()
    assert broker.publish(good) == 1
    assert broker.log() == [good]
    assert broker.get("/status")["restarts"] == 0


def test_a_held_request_waits_for_its_own_mail(broker):
    assert broker.get("/messages/a?wait=0.05")["messages"] == []
    held = broker.begin("GET", "/messages/a?wait=300")
    log = broker.begin("GET", "/log?wait=300")
    broker.publish(feedback("b", "not for a"))
    assert broker.finish(log)[1]["entries"][0]["seq"] == 1
    broker.publish(feedback("a", "yours"))
    answer = broker.finish(held)[1]
    assert (answer["messages"], answer["last_seq"]) == ([feedback("a", "yours")], 2)


def test_a_held_request_misses_nothing_that_another_process_wrote(project, broker):
    held = broker.begin("GET", "/messages/a-tool?wait=300")
    broker.get("/status")
    with contextlib.closing(Store(project.root / ".git/git-paw")) as store:
        store.append(json.dumps(feedback("a-tool", "unannounced")).encode(), [])
    broker.publish(feedback("a-tool", "announced"))
    assert broker.finish(held)[1]["messages"][0] == feedback("a-tool", "unannounced")


def test_25_publishers_and_a_kill_lose_nothing_that_was_acknowledged(broker):
    acknowledged, followed, enough = {}, [], threading.Event()
    lost_line = (OSError, http.client.HTTPException)

    def publish(number):
        for count in itertools.takewhile(lambda _: not enough.is_set(), itertools.count()):
            sent = feedback("a", f"{number}.{count}")
            try:
                seq = broker.publish(sent)
            except lost_line:
                continue
            assert acknowledged.setdefault(seq, sent) == sent

    def follow():
        since = 0
        while feedback("a", "end") not in followed[-1:]:
            try:
                answer = broker.get(f"/messages/a?since={since}&wait=60")
            except lost_line:
                continue
            followed.extend(answer["messages"])
            since = answer["last_seq"]

    with ThreadPoolExecutor(26) as pool:
        reader, writers = pool.submit(follow), [pool.submit(publish, n) for n in range(25)]
        try:
            until(lambda: len(acknowledged) > 200, 120)
            os.kill(broker.get("/status")["pid"], signal.SIGKILL)
            before = len(acknowledged)
            until(lambda: len(acknowledged) > before + 200, 120)
        finally:
            enough.set()
            for writer in writers:
                writer.result()
            broker.publish(feedback("a", "end"))
        reader.result()
    log = broker.log()
    assert broker.get("/status")["restarts"] == 1
    assert all(log[seq - 1] == sent for seq, sent in acknowledged.items())
    assert followed == log


def test_stop_keeps_messages_and_purge_deletes_them(project, broker):
    done = message("status", "a", status="done", message="All green")
    broker.publish(done)
    state = project.root / ".git/git-paw"
    assert {path.stat().st_mode & 0o777 for path in state.glob("messages*")} == {0o600}
    project.paw("stop")
    agent = project.agent("a")
    assert (agent["report"], agent["report_message"]) == ("done", "All green")
    project.paw("start")
    assert Broker(project).log() == [done]
    project.paw("purge", "--force")
    assert not list(state.glob("messages*"))


@pytest.mark.parametrize("flags", [[], ["--keep-worktree"]])
def test_a_new_agent_inherits_nothing_with_an_old_id(project, broker, flags):
    broker.publish(message("status", "a", status="done"))
    broker.publish(message("artifact", "b", status="done"))
    broker.publish(feedback("a", "old"))
    project.paw("remove", "a", *flags)
    broker.publish(feedback("a", "late"))
    project.paw("add", "a")
    assert project.agent("a")["report"] is None
    assert broker.mail("a") == []


def test_a_damaged_store_is_named_and_can_be_moved_away(project, broker):
    store = project.root / ".git/git-paw/messages.db"
    store.write_bytes(b"rubbish" * 1000)
    code, answer = broker.call("POST", "/publish", json.dumps(feedback("a", "x")))
    assert code == 503 and "Move it away" in answer["error"]
    assert len(broker.get("/status")["agents"]) == 3
    assert "messages.db" in project.paw("status").stderr
    store.unlink()
    assert broker.publish(feedback("a", "x")) == 1
