"""How a CLI is made to say what it is doing, and reading what it said.

Hooks and changes of the pane's title each add a line to the file `signals` in the agent's folder.
"""

import contextlib
import json
import os
import re
import shlex
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct

from git_paw.agents.known import Profile, Signal
from git_paw.files import exists, modified, private_dir, read_optional, write_atomic, write_json

_EVENTS: dict[str, Signal] = {
    "UserPromptSubmit": "working",
    "PostToolUse": "working",
    "PostToolUseFailure": "working",
    "PermissionRequest": "waiting",
    "Stop": "idle",
    "StopFailure": "idle",
}
_RECORDED: dict[str, Signal] = {"busy": "working", "waiting": "waiting", "idle": "idle"}
_WORDS: dict[str, Signal] = {word: word for word in get_args(Signal)}
BUSY = ("working", "waiting")


class Launched(Struct):
    """What is known of an agent's latest launch, whatever the config says by now."""

    cli: str = ""
    hooks: bool = False
    titles: dict[Signal, str] = {}
    records: str | None = None
    prompted: bool = False  # It was given its first prompt as an argument.
    ready_early: bool = False
    submit_delay_ms: int = 300
    command_marks: str = ""
    input_mark: str | None = None

    @property
    def speaks(self) -> bool:
        return self.hooks or bool(self.titles)


def launched(folder: Path) -> Launched:
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(read_optional(folder / "launch.json") or b"", type=Launched)
    return Launched()


def log_path(folder: Path) -> Path:
    return folder / "signals"


def prepare(folder: Path, cli: Profile, about: Launched) -> None:
    """Forget the last launch's signals, and write the hooks for this one."""
    write_atomic(folder / "launch.json", msgspec.json.encode(about))
    for path in (log_path(folder), folder / "pid"):
        path.unlink(missing_ok=True)
    if cli.hooks == "opencode":
        plugin = Path(__file__).with_name("opencode.mjs")
        write_atomic(folder / plugin.name, plugin.read_bytes())
    elif cli.hooks == "json":
        manifest = private_dir(folder / "plugin" / ".claude-plugin") / "plugin.json"
        write_json(manifest, {"name": "git-paw", "description": "Tells git-paw this agent's state"})
        write_json(private_dir(folder / "plugin" / "hooks") / "hooks.json", _hooks(folder))


def _hooks(folder: Path) -> object:
    # Each names the conversation anew, because /clear and /resume change it.
    keep = "cat > conversation.$$ && mv conversation.$$ conversation"
    scripts = {event: f"cat > /dev/null; echo {said} >> signals" for event, said in _EVENTS.items()}
    scripts["UserPromptSubmit"] = f"{keep}; echo working >> signals"
    # It also fires in the middle of a turn, after compacting.
    ready = "grep -qs ^working signals || echo idle >> signals"
    scripts["SessionStart"] = f"{keep}; echo $PPID > pid; {ready}"
    enter = f"cd {shlex.quote(str(folder))} || exit 0; umask 077; "
    return {
        "hooks": {
            event: [{"hooks": [{"type": "command", "command": enter + script}]}]
            for event, script in scripts.items()
        }
    }


def from_title(about: Launched, title: str) -> Signal | None:
    return next((said for said, form in about.titles.items() if re.match(form, title)), None)


def lines(folder: Path) -> list[str]:
    return os.fsdecode(read_optional(log_path(folder)) or b"").splitlines()


def history(folder: Path, about: Launched) -> list[Signal]:
    """What the CLI has said since its launch."""
    return [said for line in lines(folder) if (said := meaning(about, line))]


def meaning(about: Launched, line: str) -> Signal | None:
    return _WORDS.get(line) or from_title(about, line)


def count_busy(folder: Path, about: Launched) -> int:
    """How often the CLI has shown since its launch that a turn is under way."""
    return sum(said in BUSY for said in history(folder, about))


def titles_are_marked(folder: Path, about: Launched) -> bool:
    """Whether a title has shown a state since the launch. The user may have turned that off."""
    return bool(about.titles) and any(from_title(about, line) for line in lines(folder))


def note_work(folder: Path) -> None:
    """Work that only the CLI's own record showed, as when the user has turned hooks off."""
    about = launched(folder)
    if about.records and not exists(log_path(folder)):
        write_atomic(log_path(folder), b"working\nstarting\n")


def record_path(folder: Path, about: Launched, pid: int) -> Path | None:
    """Where the CLI keeps its own state. Behind a wrapper, its hook knows its process id."""
    own = os.fsdecode(read_optional(folder / "pid") or b"").strip()
    return Path(about.records, f"{own or pid}.json") if about.records else None


def from_record(path: Path | None, since: float) -> tuple[Signal | None, float]:
    """The state in Claude Code's record, and when it began.

    It fires no hook on Esc or on a dismissed dialog, but its record follows them.
    """
    # An older one is that of a former process with the same id.
    if path is None or (modified(path) or 0) < since:
        return None, 0
    for _ in range(3):  # It may be caught half written.
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            noted = json.loads(path.read_bytes())
            return _RECORDED.get(noted["status"]), noted.get("statusUpdatedAt", 0) / 1000
    return None, 0
