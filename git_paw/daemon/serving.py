"""Serving the broker on the socket that the daemon inherited."""

import asyncio
import gc
import socket
import sys

import uvicorn

from git_paw.broker.app import create_app
from git_paw.broker.store import Member, Store
from git_paw.daemon.context import Context
from git_paw.session.state import mail, record


def serve(context: Context, bound: socket.socket, restarts: int) -> None:
    def members() -> list[Member]:
        session = context.session()
        return mail.members(session) if session else []

    token = record.token_file(context.repo).read_text()
    app = create_app(token, Store(context.repo.state_dir), members, restarts)
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
    )
    server = uvicorn.Server(config)

    async def run() -> None:
        # Not `server.run`, which wakes ten times a second and holds up TERM for a clean exit.
        config.load()
        server.lifespan = config.lifespan_class(config)
        await server.startup([bound])
        # Held requests cause full collections, which take 25 ms if they visit all that is loaded.
        gc.freeze()
        await asyncio.Event().wait()

    # Each query gives up the GIL, and by default a busy duty then keeps it for 5 ms.
    sys.setswitchinterval(0.0005)
    asyncio.run(run())
