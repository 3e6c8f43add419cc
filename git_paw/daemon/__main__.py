"""The session's background process: it serves the broker and runs the duties beside it."""

import logging
import socket
import sys
import threading
from pathlib import Path

from git_paw.daemon import duties
from git_paw.daemon.context import Context
from git_paw.git.repo import Repo
lazy from git_paw.daemon.serving import serve


def main(common_dir: str, root: str, descriptor: str, restarts: str) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(name)s: %(message)s")
    context = Context(Repo(Path(common_dir), Path(root), Path(root)))
    duties.start(context)
    if int(descriptor) < 0:
        threading.Event().wait()
    else:
        serve(context, socket.socket(fileno=int(descriptor)), int(restarts))


if __name__ == "__main__":
    main(*sys.argv[1:])
