import pytest

from tests.support.inference import ScriptedServer, says


@pytest.fixture
def server(project):
    with ScriptedServer(slots=2) as running:
        running.write_config(project.root / "loopd.toml")
        project.configure("[inference]\nconfig = 'loopd.toml'")
        yield running


def inference(project):
    checks = project.json("doctor", "--live", code=None)["checks"]
    return [(each["status"], each["detail"]) for each in checks if each["group"] == "Inference"]


def test_a_failing_gate_creates_nothing(project, server):
    server.model = lambda body: says("No.")
    said = project.paw("start", "--branches", "a", "--cli", "cat", code=1).stderr
    assert "tool call: " in said
    assert project.status() == {"session": None}
    assert project.branches() == ["main"]
    ((status, detail),) = inference(project)
    assert status == "fail" and detail.startswith("tool call: ")


def test_beside_live_agents_no_prompt_is_sent(project, server):
    (project.root / "sub").mkdir()
    project.paw("start", "--branches", "a,b", "--cli", "cat", cwd=project.root / "sub")
    assert len(server.chats) == 3
    assert "3 agents share 2 slots" in project.paw("add", "c").stderr
    assert [status for status, _ in inference(project)] == ["ok", "warn"]
    assert len(server.chats) == 3

    server.props["total_slots"] = 1
    assert "slot count" in project.paw("add", "d", code=1).stderr
    assert project.branches() == ["a", "b", "c", "main"]
    project.paw("start")  # Attaching never runs the gate.


def test_a_loopd_config_that_is_missing_fails(project):
    project.configure("[inference]\nconfig = 'nowhere.toml'")
    assert "nowhere.toml" in project.paw("start", "--branches", "a", "--cli", "cat", code=1).stderr
