"""Plain Markdown: each file whose front matter says `paw_status: pending`."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from git_paw.errors import PawError
from git_paw.git.branches import check_name
from git_paw.specs.spec import Shelf, Spec, slug

_KEYS = ("paw_status", "paw_branch", "paw_cli")
_OPENING = re.compile(r"\s*---[^\S\n]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[^\S\n]*$", re.M)
_FIELD = re.compile(r"""^[^\S\n]*["']?(paw[_-]\w+)["']?[^\S\n]*:(.*)""", re.M | re.I)


def scan(shelf: Shelf) -> Iterator[Spec]:
    for path in shelf.documents():
        name = shelf.name(path)
        fields, body = _split(shelf.read(path), name, shelf.doubts)
        status = fields.get("paw_status", "").lower()
        if status == "pending":
            yield _spec(shelf, path, fields, body)
        elif difflib.get_close_matches(status, ["pending"], cutoff=0.7):
            shelf.doubts.append(f"{name} is left out: its paw_status is {status!r}, not 'pending'")


def _split(text: str, name: str, doubts: list[str]) -> tuple[dict[str, str], str]:
    """Only our own keys are read, so nobody else's YAML can stop a start."""
    opening = _OPENING.match(text)
    if not opening:
        if re.search(r"(?m)\A(?:[^`\n]*\n){0,5}paw_status: *pending", text):
            doubts.append(f"{name} is left out: front matter comes first, between lines of ---")
        return {}, text
    closing = _CLOSING.search(text, opening.end())
    fields: dict[str, str] = {}
    for key, value in _FIELD.findall(text[: closing.start()] if closing else text):
        key = key.lower().replace("-", "_")
        if key not in _KEYS:
            doubts.append(f"{name}: unknown key `{key}`; the keys are {', '.join(_KEYS)}")
        elif fields.setdefault(key, _scalar(value)) != _scalar(value):
            raise PawError(f"{name} sets {key} twice", "Remove one of the lines.")
    if fields and not closing:
        raise PawError(f"the front matter of {name} never ends", "Close it with a line of ---")
    return fields, text[closing.end() :] if closing else text


def _scalar(value: str) -> str:
    quoted = re.match(r"""\s*(["'])(.*?)\1""", value)
    plain = re.split(r"\s#", value)[0].strip()
    return quoted[2].strip() if quoted else "" if plain in ("~", "null") else plain


def _spec(shelf: Shelf, path: Path, fields: dict[str, str], body: str) -> Spec:
    name = shelf.name(path)
    branch = shelf.prefix + (fields.get("paw_branch") or slug(path.stem))
    try:
        check_name(branch)
    except PawError as error:
        raise PawError(f"{name}: {error.cause}", error.remedy) from None
    if not body.strip():
        raise PawError(f"{name} is pending, but has no text", "Write the task below the ---")
    return Spec(path.stem, branch, body.strip(), [path], fields.get("paw_cli") or None)
