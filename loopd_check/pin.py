"""`loopd init`: a config from what a running server reports."""

from pathlib import Path

import msgspec
import tomlkit

from loopd_check.config import Endpoint, Expect
from loopd_check.connection import Connection
from loopd_check.errors import Infer, InputError
from loopd_check.servers import identify


def pin(endpoint: Endpoint, wait: float | None = None) -> str:
    server = identify(Connection(endpoint, wait))
    kind = server.kind
    if not server.n_ctx:
        raise Infer(f"this {kind.name} does not report its context size", "Update it.")
    expect = Expect(template_sha256=server.template_sha256, n_ctx=server.n_ctx, slots=server.slots)
    tables = {
        "infer": msgspec.to_builtins(endpoint) | ({"model": server.model} if server.model else {}),
        "slots": {"main": 0},
        "expect": msgspec.to_builtins(expect),
    }
    lines = [f"# Pinned by `loopd init` to what {kind.name} reported.\n\n", tomlkit.dumps(tables)]
    if expect.template_sha256 is None:
        without = f" without {kind.template_flag}" if kind.template_flag else ""
        lines.append(f"# No template_sha256: it is not reported{without}.\n")
    if expect.slots is None:
        lines.append("# No slots: their number is not reported.\n")
    return "".join(lines)


def write_new(path: Path, text: str) -> None:
    file = None
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        if isinstance(error, FileExistsError):
            raise InputError(
                f"{path} already exists, and a pin is never overwritten",
                "Leave out --output to compare the two. To pin again, remove the file first.",
            ) from None
        if file:  # Half a config would block the next try.
            path.unlink()
        raise InputError(f"cannot write {path}: {error.strerror}") from None
