"""The first prompt, as `--prompt` or `--prompt-file` gives it."""

import sys
from pathlib import Path

from git_paw.errors import PawError, UsageError
from git_paw.files import MAX_TEXT_BYTES, decode


def given(text: str | None, file: str | None) -> str | None:
    """`file` may be a pipe, or `-` for stdin."""
    if file is not None:
        if text is not None:
            raise UsageError("--prompt and --prompt-file both give the prompt", "Give only one.")
        text = decode(_read(file), "stdin" if file == "-" else file).replace("\r\n", "\n")
    if text is not None and not text.strip():
        raise PawError("the prompt is empty", "Write the task in it, or leave the option out.")
    return text


def _read(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    try:
        with Path(file).open("rb") as source:
            return source.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise PawError(
            f"cannot read the prompt file {file}: {error.strerror}",
            "Name a text file, or - for stdin.",
        ) from None
