import contextlib
import json
import sqlite3

import pytest

from git_paw.broker.database import Unavailable
from git_paw.broker.store import MAX_BYTES, Member, Store
from tests.support.broker import feedback, message

MEMBERS = [Member("a", "cat", "box-a")]


@pytest.fixture
def store(tmp_path):
    with contextlib.closing(Store(tmp_path)) as store:
        yield store


def test_storage_is_bounded_and_pages_miss_nothing(store, tmp_path):
    store.append(json.dumps(message("status", "a", status="done")).encode(), MEMBERS)
    for _ in range(100):
        store.append(json.dumps(feedback("a", "x" * 1_000_000)).encode(), MEMBERS)
    assert sum(file.stat().st_size for file in tmp_path.glob("messages*")) < MAX_BYTES * 1.2
    seen, pages = [], 0
    while (page := store.page(seen[-1] if seen else 0, ["box-a"])).entries:
        seen += [entry.seq for entry in page.entries]
        assert page.more == (page.last_seq < 101)
        pages += 1
    assert 1 < page.first_seq < 40 and pages > 10
    assert seen == list(range(page.first_seq, 102))
    assert store.boxes(MEMBERS)["a"].status == "done"


def test_a_newer_format_is_refused(store):
    store.append(json.dumps(feedback("a", "x")).encode(), MEMBERS)
    store.close()
    with contextlib.closing(sqlite3.connect(store.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(Unavailable, match="newer git-paw"):
        store.head()
