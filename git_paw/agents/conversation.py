"""Which conversation is an agent's own, so that a later launch resumes it and no other."""

import contextlib
import json
import re
from pathlib import Path

from git_paw.agents import signals
from git_paw.agents.known import Profile
from git_paw.files import exists, read_optional, write_json

# Codex cuts the id in its title short, but not so far that two could be confused.
_ID_START = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]*")
_ID_LENGTH = 36


def find(folder: Path, cli: Profile, home: Path | None) -> str | None:
    """Its id, unless the CLI has not stored it or has since deleted it."""
    if signals.launched(folder).cli != cli.name:
        (folder / "conversation").unlink(missing_ok=True)
    elif cli.transcripts and home:
        named = (_ID_START.search(line) for line in reversed(signals.lines(folder)))
        for start in dict.fromkeys(match[0] for match in named if match):
            if file := next(home.glob(cli.transcripts.format(id=start)), None):
                note(folder, file.stem[-_ID_LENGTH:], file)
                break
    with contextlib.suppress(ValueError, KeyError, TypeError):
        noted = json.loads(read_optional(folder / "conversation") or b"")
        if exists(Path(noted.get("transcript_path") or folder)):
            return str(noted["session_id"])
    return None


def note(folder: Path, own_id: str, transcript: Path | None = None) -> None:
    """In the form in which hooks are told of it."""
    noted = {"session_id": own_id, "transcript_path": transcript and str(transcript)}
    write_json(folder / "conversation", noted)
