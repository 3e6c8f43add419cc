import contextlib
import json
import os
import shutil

import anyio
from mcp import Client, StdioServerParameters

from tests.support import real_clis
from tests.support.model_api import Call, ModelApi
from tests.support.processes import until


@contextlib.asynccontextmanager
async def connected(folder, **env):
    command = StdioServerParameters(
        command="git-paw", args=["mcp", "--repo", str(folder)], env=os.environ | env
    )
    async with Client(command) as client:

        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert bool(result.is_error) == fails, result.content
            return result.content[0].text

        yield client, call


def test_an_agent_works_through_the_tools(project):
    project.start("a", "b")
    a, b = project.worktree("a"), project.worktree("b")
    project.paw("send", "b", "on its screen")
    until(lambda: "on its screen" in project.screen("b"))
    project.write({"README.md": "from a\n"}, a)
    project.write({"README.md": "from b\n", "z.txt": "long\n" * 20_000}, b)

    async def work():
        async with connected(project.root, GIT_PAW_AGENT_ID="a") as (client, call):
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert {"report", "intent", "tell", "ask", "inbox", "status", "diff"} <= set(tools)
            assert all(tool.description for tool in tools.values())

            await call("intent", files=["x.py", str(a / "y.py")], summary="Login")
            await call("tell", agent="b", text='["hello"]')
            await call("report", status="done", message="Green")
            assert json.loads(await call("status"))["worktrees"][0]["report"] == "done"
            assert "on its screen" in await call("peek", agent="b")
            patch = await call("diff", agent="b")
            assert "+from b" in patch and "Cut here" in patch
            assert json.loads(await call("diff", agent="a", stat=True))["insertions"] == 1
            (conflict,) = json.loads(await call("conflicts"))["conflicts"]
            assert (conflict["branches"], conflict["files"]) == (["a", "b"], ["README.md"])

            assert "Its agents are: a, b" in await call("tell", fails=True, agent="c", text="x")
            assert "working" in await call("report", fails=True, status="finished")

            # A call that is cancelled must not take the answer with it.
            async with anyio.create_task_group() as asking:
                asking.start_soon(lambda: call("ask", question="Tabs?"))
                await anyio.to_thread.run_sync(
                    until, lambda: "Tabs?" in project.paw("inbox").stdout
                )
                asking.cancel_scope.cancel()
            await call("status")
            project.paw("tell", "a", "Spaces")
            assert "Spaces" in await call("inbox", wait_seconds=50)
            assert "Spaces" not in await call("inbox")

    anyio.run(work)
    mail = project.paw("inbox", cwd=b).stdout
    assert "intent from a\n  x.py, y.py: Login" in mail and 'message from a\n  ["hello"]' in mail


def test_it_serves_before_there_is_a_session(project):
    async def work():
        async with connected(project.root) as (_, call):
            assert json.loads(await call("status")) == {"session": None}
            assert "git paw start" in await call("inbox", fails=True)

    anyio.run(work)


@real_clis.installed
def test_an_idle_codex_is_told_of_its_mail_and_reads_it(project):
    with ModelApi() as api:
        real_clis.set_up(project, "codex", api)
        project.start("a", cli="codex", flags=["--prompt", "the task"])
        project.paw("wait", "a", "--until", "idle", "--timeout", "90")
        api.script.put(Call("inbox", {}, "mcp__git_paw"))
        project.paw("tell", "a", "Use spaces")
        (turn,) = until(lambda: api.heard("Use spaces"), 90)
    assert "you have mail" in turn
    assert project.json("inbox", "--agent", "a")["messages"] == []


@real_clis.installed
def test_a_codex_supervisor_is_led_from_its_sandbox_to_the_tools(project):
    with ModelApi() as api:
        real_clis.set_up(project, "codex", api)
        project.configure("supervisor = { cli = 'codex', dashboard = false }\n")
        project.start("a", flags=["--supervisor"])
        project.paw("send", "a", "on its screen")
        api.script.put(Call("exec_command", {"cmd": f"{shutil.which('git-paw')} peek a"}))
        api.script.put(Call("peek", {"agent": "a"}, "mcp__git_paw"))
        api.script.put(Call("tell", {"agent": "a", "text": "Spaces"}, "mcp__git_paw"))
        project.paw("ask", "Tabs?", "--timeout", "90", cwd=project.worktree("a"))
        assert api.heard("In a sandbox, use git-paw's MCP tools") and api.heard("on its screen")
        assert "from supervisor\n  Spaces" in project.paw("inbox", "--all", "--agent", "a").stdout
