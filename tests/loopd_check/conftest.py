import pytest

from tests.support.inference import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted


@pytest.fixture
def no_pause(monkeypatch):
    """The pause only matters to a template with a clock."""
    monkeypatch.setattr("loopd_check.cache.TICK", 0)
