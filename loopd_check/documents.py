"""Reading what others wrote: users' files, and servers' JSON of any shape."""

import json
from pathlib import Path
from typing import Any

from loopd_check.errors import InputError

MEGABYTE = 1 << 20


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MEGABYTE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text", "Save it as UTF-8.") from None
    if len(text) > MEGABYTE:
        raise InputError(f"{path} is larger than 1 MB", "Check that it is the file you meant.")
    return text


def parse(text: str) -> Any:
    """The JSON in `text`, or None."""
    try:
        # Python takes NaN and Infinity, which agents' parsers refuse. So does int.
        return json.loads(text, parse_constant=int)
    except ValueError, RecursionError:
        return None


def dig[T](document: object, kind: type[T], *keys: str) -> T | None:
    """The value under `keys`, if there is one and it is a `kind`."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if type(document) is kind else None


def entries(document: object, key: str) -> list[Any]:
    return dig(document, list, key) or []


def complaint(text: str) -> str:
    """The message in an error body, wherever this server puts it."""
    document = parse(text)
    places = [("error", "message"), ("error",), ("message",), ("detail",)]
    return next(filter(None, (dig(document, str, *keys) for keys in places)), text).strip()
