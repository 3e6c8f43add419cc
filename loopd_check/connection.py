"""HTTP to the server, bounded in time and size, with passing faults retried."""

import contextlib
import ipaddress
import json
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx

from loopd_check.config import Endpoint
from loopd_check.documents import MEGABYTE, complaint, parse
from loopd_check.errors import Absent, Dropped, Garbled, Infer, InputError, Refused
from loopd_check.unreachable import explain

Json = dict[str, Any]

LOAD_SECONDS = 120
LOOKUP_SECONDS = 15
ATTEMPTS = 3
MOST_BYTES = 4 * MEGABYTE

# A 500 about the request or the template will be given again.
_PERMANENT = re.compile("jinja|template|pars(e|ing)|schema|grammar|support|exceed", re.IGNORECASE)


class Connection:
    """`wait` is how long a loading server may take. If given, it may also be yet to listen."""

    def __init__(self, endpoint: Endpoint, wait: float | None = None) -> None:
        self.endpoint = endpoint
        self.retries = 0
        self._wait = LOAD_SECONDS if wait is None else wait
        self._awaited = wait is not None
        self._key = endpoint.key()

    def ask(self, path: str, body: Json | None = None, *, loads: bool = False) -> Any:
        """The JSON at `path`, or None if it is not JSON. `loads`: this may load a model."""
        seconds = self.endpoint.timeout or LOOKUP_SECONDS
        seconds = max(seconds, self._wait) if loads else seconds
        return self.request(path, body, lambda chunks, _: parse(_text(chunks)), seconds)

    def request[T](
        self,
        path: str,
        body: Json | None,
        read: Callable[[Iterator[bytes], float], T],
        seconds: float,
    ) -> T:
        """What `read` makes of the reply's bytes and of the time when the request was sent."""
        deadline, faults = time.monotonic() + self._wait, 0
        while True:
            try:
                return self._attempt(path, body, read, seconds)
            except Infer as error:
                if self._starting(error):
                    if time.monotonic() >= deadline:
                        raise self._still_starting(error) from None
                elif not _passing(error) or (faults := faults + 1) == ATTEMPTS:
                    raise
            self.retries += 1
            time.sleep(0.1 * 3**faults)

    def _starting(self, error: Infer) -> bool:
        if isinstance(error, Refused) and error.status == 503:
            return self._awaited or "loading" in error.said.lower()
        return self._awaited and isinstance(error, Absent)

    def _still_starting(self, error: Infer) -> Infer:
        if isinstance(error, Refused) and "loading" in error.said.lower():
            return Infer(
                f"the server is still loading its model after {self._wait:g} s",
                "Try again once it has loaded, or give loopd longer with --wait SECONDS.",
            )
        if isinstance(error, Absent):
            return Absent(f"after {self._wait:g} s, {error}", *error.advice)
        return error

    def _attempt[T](
        self,
        path: str,
        body: Json | None,
        read: Callable[[Iterator[bytes], float], T],
        seconds: float,
    ) -> T:
        # llama-server can fail a request on a connection that has carried a stream.
        headers = {"Connection": "close", "Accept-Encoding": "identity"}
        if body is not None:
            headers["Content-Type"] = "application/json"
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        try:
            with _cut_after(seconds) as trace:
                sent = time.monotonic()
                with self._http.stream(
                    "GET" if body is None else "POST",
                    self.endpoint.root + path,
                    content=None if body is None else json.dumps(body),
                    headers=headers,
                    timeout=httpx.Timeout(None, connect=min(seconds, LOOKUP_SECONDS)),
                    extensions={"trace": trace},
                ) as response:
                    if response.status_code != 200:
                        raise Refused(response.status_code, complaint(_text(_bounded(response))))
                    return read(_bounded(response), sent)
        except TimeoutError:
            raise Infer(
                f"the server did not finish its reply to {path} within {seconds:g} s",
                "It is stuck, or busy with another client. If it is only slow, raise timeout "
                "under [infer], or loopd's --wait for a model that has to load.",
            ) from None
        except Refused as error:
            raise self._refusal(error) from None
        except Garbled as error:
            raise Garbled(error.fault, self._redact(error.said)) from None
        except httpx.HTTPError as error:
            raise explain(error, self.endpoint) from None
        except httpx.InvalidURL, UnicodeError:
            raise InputError(f"{self.endpoint.address} is not a valid URL") from None

    @cached_property
    def _http(self) -> httpx.Client:
        url = urlsplit(self.endpoint.root)
        # Loading the certificates takes longer than a local request does.
        verify = url.scheme == "https"
        try:
            if not self.endpoint.socket and getproxies() and not is_local(url.hostname or ""):
                return httpx.Client(verify=verify)
            # A client that is given a transport ignores the proxy variables.
            transport = httpx.HTTPTransport(uds=self.endpoint.socket, verify=verify)
            return httpx.Client(transport=transport)
        except (OSError, ValueError, ImportError) as error:
            raise Infer(
                f"cannot set up the connection ({type(error).__name__})",
                "Check SSL_CERT_FILE and the proxy variables, or add the host to NO_PROXY.",
            ) from None

    def _redact(self, said: str) -> str:
        return said.replace(self._key, "[key]") if self._key else said

    def _refusal(self, error: Refused) -> Infer:
        if error.status not in (401, 403):
            return Refused(error.status, self._redact(error.said))
        if self._key:
            return Infer(
                f"the server rejected the API key ({error.status})",
                "Set the variable that api_key_env names to the server's key.",
            )
        return Infer(
            f"the server wants an API key ({error.status})",
            "Export the key in a variable, and name that with api_key_env under [infer] "
            "(for `loopd init`, with --api-key-env).",
        )


def is_local(host: str) -> bool:
    """Whether `host` is on this machine or a private network."""
    try:
        found = socket.getaddrinfo(host, None)
    except OSError:
        return False
    return any(not ipaddress.ip_address(entry[4][0]).is_global for entry in found)


def _passing(error: Infer) -> bool:
    if not isinstance(error, Refused):
        return isinstance(error, Dropped)
    if error.status == 500:
        return not _PERMANENT.search(error.said)
    return error.status in (408, 429, 502, 503, 504)


@contextlib.contextmanager
def _cut_after(seconds: float) -> Iterator[Callable[[str, Json], None]]:
    """A deadline for a whole exchange, as an httpx trace hook. Raises TimeoutError.

    httpx's own timeouts start again with each byte, so a trickle would never meet them.
    """
    expired = threading.Event()

    def cut(connection: socket.socket) -> None:
        expired.set()
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(event: str, info: Json) -> None:
        if event.endswith(("connect_tcp.complete", "connect_unix_socket.complete")):
            # A copy, since TLS takes the original over.
            copy = stack.enter_context(info["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(seconds, cut, [copy])
            stack.callback(timer.cancel)
            timer.start()

    with contextlib.ExitStack() as stack:
        try:
            yield trace
        except httpx.ConnectError, httpx.ConnectTimeout:
            # A TLS handshake that stalls has its own cause.
            raise
        except httpx.HTTPError, Infer:
            if not expired.is_set():
                raise
        if expired.is_set():
            raise TimeoutError


def _bounded(response: httpx.Response) -> Iterator[bytes]:
    for chunk in response.iter_raw():
        if response.num_bytes_downloaded > MOST_BYTES:
            raise Infer(
                f"the reply to {response.url.path} is larger than {MOST_BYTES // MEGABYTE} MB",
                "No answer to this request is that long. Check the address, and the server's log.",
            )
        yield chunk


def _text(chunks: Iterator[bytes]) -> str:
    body = bytearray()
    for chunk in chunks:
        body += chunk
    return body.decode(errors="replace")
