"""Serving the tools on stdio."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any, NoReturn

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from git_paw import __version__
from git_paw.errors import PawError, explained
from git_paw.git.repo import Repo
from git_paw.mcp.tools import Tools
from git_paw.text import printable

Tool = Callable[..., Any]


def serve(repo: Repo) -> NoReturn:
    tools = Tools(repo)
    server = MCPServer("git-paw", version=__version__, log_level="WARNING")
    reading: list[Tool] = [tools.status, tools.diff, tools.peek, tools.conflicts]
    talking: list[Tool] = [tools.report, tools.intent, tools.tell, tools.ask, tools.inbox]
    for tool in talking + reading:
        # Without these hints, some clients ask the user before every call.
        hints = ToolAnnotations(
            read_only_hint=tool in reading, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(_explaining(tool), annotations=hints, structured_output=False)
    server.run()
    os._exit(0)  # A thread may still be waiting for mail, for a client that has left.


def _explaining(tool: Tool) -> Tool:
    """The SDK hides the text of any error but its own, and the model needs cause and remedy."""

    @functools.wraps(tool)
    async def call(**arguments: Any) -> Any:
        try:
            if inspect.iscoroutinefunction(tool):
                return await tool(**arguments)
            return await anyio.to_thread.run_sync(functools.partial(tool, **arguments))
        except (PawError, OSError) as error:
            raise ToolError(printable(explained(error))) from None

    return call
