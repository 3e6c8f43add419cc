import loopd_check
from tests.loopd_check.harness import STEPS, gate
from tests.support.inference import says

SYSTEM = {"role": "system", "content": "You are Boxmaker, a careful personal agent."}
READ_FILE = {
    "name": "read_file",
    "description": "Read a text file and return its contents.",
    "parameters": {
        "type": "object",
        "properties": {"path": {"type": "string", "description": "Absolute path"}},
        "required": ["path"],
    },
}


def test_a_healthy_server_gets_exactly_the_three_requests(server):
    assert gate(server, main=1) == []
    tool, first, second = server.chats
    ask = {"role": "user", "content": "Read /etc/hostname and tell me what it says."}
    assert tool["messages"] == [SYSTEM, ask]
    assert tool["tools"] == [{"type": "function", "function": READ_FILE}]
    assert first["messages"] == [SYSTEM, {"role": "user", "content": "Name one colour. One word."}]
    assert second["messages"] == [
        *first["messages"],
        {"role": "assistant", "content": "Red"},
        {"role": "user", "content": "Name another. One word."},
    ]
    assert "tools" not in first | second
    for body in server.chats:
        assert (body["id_slot"], body["stream"], body["temperature"]) == (1, True, 0)
        assert body["chat_template_kwargs"] == {"enable_thinking": False}
        assert 0 < body["max_tokens"] <= 512
        assert not body.keys() & {"cache_prompt", "tool_choice"}


def test_each_step_is_told_before_its_requests(server):
    seen = []
    client = loopd_check.Client(loopd_check.load(server.write_config("loopd.toml")))
    loopd_check.run(client, lambda name: seen.append((name, len(server.chats))))
    assert seen == list(zip(STEPS, [0, 0, 1], strict=True))


def test_reasoning_goes_back_unchanged(server):
    able = server.model
    server.model = lambda b: able(b) if "tools" in b else says(" Red\n", reasoning_content="Hm. ")
    gate(server)
    assert server.chats[2]["messages"][2] == {
        "role": "assistant",
        "content": " Red\n",
        "reasoning_content": "Hm. ",
    }
