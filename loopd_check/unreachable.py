"""Why a server could not be reached, in words that its owner can act on."""

import os
import ssl
from pathlib import Path

import httpx

from loopd_check.config import Endpoint
from loopd_check.errors import Absent, Dropped, Infer


def not_a_server(endpoint: Endpoint) -> Infer:
    return Infer(
        f"{endpoint.address} is not an inference server",
        "Another application answers there. Check the address; the usual ports are 8080 "
        "(llama-server), 11434 (Ollama), 8000 (vLLM), 30000 (SGLang) and 1234 (LM Studio).",
    )


def explain(error: httpx.HTTPError, endpoint: Endpoint) -> Infer:
    address = endpoint.address
    if isinstance(error, httpx.RemoteProtocolError) and "illegal status line" in str(error):
        return not_a_server(endpoint)
    if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return Dropped(
            "the server closed the connection before its reply was complete",
            "It may have crashed or run out of memory: see its log. If it has not, check "
            "the address, and whether it should be http or https.",
        )
    start = "Start the server, or correct the address."
    if endpoint.socket and os.path.exists(address) and not Path(address).is_socket():
        return Infer(f"{address} is not a socket", "Give the path that the server listens at.")
    # httpx wraps httpcore's error, which wraps the system's.
    match next(iter(getattr(error.__cause__, "args", ())), None):
        case FileNotFoundError():
            return Absent(f"there is no socket at {address}", start)
        case ConnectionRefusedError() if endpoint.socket:
            stale = "A socket file outlives its server and blocks the next: remove it first."
            return Absent(f"nothing is listening at {address}", start, stale)
        case ConnectionRefusedError():
            return Absent(f"nothing is listening at {address}", start)
        case PermissionError():
            return Infer(f"no permission to use {address}", "Run as a user who may write to it.")
        case ssl.SSLCertVerificationError(verify_message=why):
            trust = "To trust your own authority, set SSL_CERT_FILE to its certificate."
            return Infer(f"the certificate of {address} is not trusted: {why}", trust)
        case OSError() as cause if isinstance(cause, ssl.SSLError) or "handshake" in str(cause):
            return Infer(f"{address} does not speak TLS", "Try http:// in place of https://.")
        case OSError() as cause if "too long" in str(cause):
            shorter = "It can have about 100 bytes. Have the server listen at a shorter one."
            return Infer("the socket's path is too long", shorter)
    return Absent(f"cannot connect to {address}: {error}", "Check the address and the network.")
