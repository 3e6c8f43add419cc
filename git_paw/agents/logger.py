"""Copies a pane's output into a private log of two parts, and drops the older as it fills.

It runs as a script under `python -I -S`, once for each pane, so it imports next to nothing.
"""

import os
import sys

PART_BYTES = 2 * 1024 * 1024
FULL_SCREEN = b"\x1b[?1049"


def size_of(terminal: str) -> bytes:
    """As the escape sequence that resizes a terminal, because a replay needs it."""
    try:
        descriptor = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            columns, rows = os.get_terminal_size(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
    return b"\x1b[8;%d;%dt" % (rows, columns)


def main(path: str, terminal: str) -> None:
    os.umask(0o077)
    size, mode, lead = b"", b"", b"\x1bc"  # Each launch starts on a clean screen.
    data = os.read(0, 65536)
    while data:
        with open(path, "ab", buffering=0) as part:
            part.write(lead + size)
            while data and part.tell() + len(data) <= PART_BYTES:
                if (now := size_of(terminal)) not in (size, b""):
                    part.write(size := now)
                part.write(data)
                if (at := data.rfind(FULL_SCREEN)) >= 0:
                    mode = data[at : at + len(FULL_SCREEN) + 1]
                data = os.read(0, 65536)
        if data:
            os.replace(path, f"{path}.1")
            lead = mode


if __name__ == "__main__":
    main(*sys.argv[1:])
