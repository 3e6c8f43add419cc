"""The config: where the server is, and what it is expected to be."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec

from loopd_check.documents import read_text
from loopd_check.errors import InputError

Positive = Annotated[int, msgspec.Meta(gt=0)]
Text = Annotated[str, msgspec.Meta(min_length=1)]

DAY = 86400


class Table(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    pass


class Endpoint(Table, frozen=True):
    socket: Text | None = None
    url: Text | None = None
    model: Text | None = None
    api_key_env: Text | None = None
    timeout: Annotated[float, msgspec.Meta(gt=0, le=DAY)] | None = None

    def __post_init__(self) -> None:
        # No message here repeats its value, in case that holds a key.
        if (self.socket is None) == (self.url is None):
            raise ValueError("give either socket or url")
        if self.url is not None:
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("url must look like http://127.0.0.1:8080")
            if "@" in parts.netloc or parts.query or parts.fragment:
                raise ValueError("url takes no password or query; a key goes in api_key_env")
        if not all(text.isprintable() for text in (self.address, self.model or "")):
            raise ValueError("socket, url and model must be printable text")
        if self.api_key_env is not None and not self.api_key_env.isidentifier():
            raise ValueError("api_key_env takes the name of a variable, not the key")

    @property
    def address(self) -> str:
        return self.socket or self.url or ""

    @property
    def root(self) -> str:
        """The URL that /props and /v1 are under."""
        return re.sub(r"(/v1(/chat/completions)?)?/*$", "", self.url or "http://localhost")

    def key(self) -> str | None:
        if self.api_key_env is None:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if key and key.isascii() and key.isprintable():
            return key
        # Some keys look like names, and may have been pasted in place of one.
        plainly_a_name = re.fullmatch("[A-Z_]+", self.api_key_env)
        name = self.api_key_env if plainly_a_name else "the variable that api_key_env names"
        fault = "holds characters that no key has" if key else "is not set"
        raise InputError(f"{name} {fault}", "Export the server's API key under that name.")


class Slots(Table, frozen=True):
    main: Annotated[int, msgspec.Meta(ge=0)]


class Expect(Table, frozen=True, kw_only=True):
    """Every server reports its context. Check 1 demands the others where they are reported."""

    template_sha256: str | None = None
    n_ctx: Positive
    slots: Positive | None = None

    def __post_init__(self) -> None:
        pinned = self.template_sha256
        if pinned is not None and not re.fullmatch("[0-9a-fA-F]{64}", pinned):
            raise ValueError("template_sha256 must be 64 hex digits")


class Config(Table, frozen=True):
    infer: Endpoint
    expect: Expect
    slots: Slots = Slots(main=0)


def load(path: str | os.PathLike[str]) -> Config:
    """Raises InputError. A relative socket path starts at the file's folder."""
    path = Path(path)
    remedy = "`loopd init` writes a config for a running server."
    try:
        config = msgspec.convert(tomllib.loads(read_text(path)), Config)
    except InputError as error:
        raise InputError(str(error), *error.advice or [remedy]) from None
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        keys = _keys() if "unknown field" in str(error) else []
        raise InputError(f"{path}: {_plain(str(error))}", *keys, remedy) from None
    if not config.infer.socket:
        return config
    socket = path.absolute().parent / os.path.expanduser(config.infer.socket)
    infer = msgspec.structs.replace(config.infer, socket=str(socket))
    return msgspec.structs.replace(config, infer=infer)


def _keys() -> list[str]:
    tables = msgspec.structs.fields(Config)
    return [
        "The keys are:",
        *(f"  [{t.name}] {', '.join(t.type.__struct_fields__)}" for t in tables),
    ]


def _plain(message: str) -> str:
    """msgspec's words, in TOML's terms."""
    for theirs, ours in {
        "Object contains unknown field": "unknown key",
        "Object missing required field": "missing key",
        "Expected ": "expected ",
        " | null": "",
        "`object`": "a table",
        " - at `$.": " in `",
    }.items():
        message = message.replace(theirs, ours)
    return message
