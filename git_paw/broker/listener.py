"""The broker's socket. It is bound first and handed on, so nobody can take its port."""

import os
import socket

from git_paw.errors import PawError

LISTEN_FD = "GIT_PAW_LISTEN_FD"


def listen(host: str = "127.0.0.1", port: int = 0) -> socket.socket:
    """A listening socket. With port 0 the OS chooses."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise PawError(
            f"the broker cannot listen on {host}:{port}: {error.strerror}",
            "Check [broker] bind, and set [broker] port = 0 to let the OS choose.",
        ) from None


def handed_over() -> socket.socket | None:
    """The socket that our parent named in GIT_PAW_LISTEN_FD."""
    number = os.environ.pop(LISTEN_FD, None)
    if number is None:
        return None
    try:
        listener = socket.socket(fileno=int(number))
        if listener.type != socket.SOCK_STREAM or listener.family == socket.AF_UNIX:
            raise ValueError(number)
        if not port_of(listener):
            raise ValueError(number)
        listener.listen(1024)
    except OSError, ValueError, OverflowError:
        raise PawError(
            f"{LISTEN_FD}={number} is not a listening TCP socket",
            "Pass one by that descriptor, or unset the variable.",
        ) from None
    listener.set_inheritable(False)
    return listener


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])


def url_of(listener: socket.socket) -> str:
    host = listener.getsockname()[0]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port_of(listener)}"


def free_port(taken: set[int]) -> int:
    """A port that is free now and not among `taken`."""
    while True:
        with listen() as probe:
            if port_of(probe) not in taken:
                return port_of(probe)
