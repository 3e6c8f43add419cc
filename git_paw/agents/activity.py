"""What an agent is doing, from its CLI's own signal."""

import time
from pathlib import Path
from typing import Literal

from git_paw.agents import launch, signals
from git_paw.agents.known import Signal
from git_paw.files import exists, modified
from git_paw.tmux.panes import Pane

State = Literal["starting", "working", "waiting", "idle", "running", "exited", "stopped"]

# In the agent's folder until the daemon has seen the CLI come up: the first prompt, to be pasted
# then, or nothing for a CLI that only says too early that it is ready.
TO_PASTE = "paste"
# A CLI says that it is ready a moment before it takes the prompt from its arguments.
PROMPT_SECONDS = 30.0
# How far a CLI's record or title may trail its hooks. On a loaded machine it is about 0.2 s.
LAG_SECONDS = 5.0
# One that has said nothing for this long is likely at a question of its own, such as trust.
STUCK_SECONDS = 8.0


def state_of(folder: Path, pane: Pane | None) -> State:
    """`folder` holds the agent's private files."""
    state = signalled(folder, pane)
    return "starting" if state in ("idle", "running") and exists(folder / TO_PASTE) else state


def signalled(folder: Path, pane: Pane | None) -> State:
    """The state, leaving aside a prompt that is yet to be pasted."""
    if pane is None:
        return "stopped"
    if pane.dead:
        return "exited"
    since = launch.up_since(folder)
    if since is None:
        return "starting"
    about = signals.launched(folder)
    if not about.speaks:
        return "running"
    said, began = signals.from_title(about, pane.title), 0.0
    if not said and about.hooks and signals.titles_are_marked(folder, about):
        said = "idle"  # Qwen Code fires no hook on Esc, but the mark leaves its title.
    elif not said and about.hooks:
        said, began = signals.from_record(signals.record_path(folder, about, pane.pid), since)
        said = said or next(reversed(signals.history(folder, about)), None)
    if said != "idle":
        return said or "starting"
    # In this order, a turn that begins between the two is seen by one of them.
    return "starting" if is_about_to_begin(folder) else just_begun(folder, after=began) or "idle"


def just_begun(folder: Path, *, after: float = 0) -> Signal | None:
    """The latest signal, if it tells of work that the record or title may have yet to show."""
    heard = modified(signals.log_path(folder)) or 0
    if heard <= max(after, time.time() - LAG_SECONDS):
        return None
    said = signals.meaning(signals.launched(folder), "".join(signals.lines(folder)[-1:]))
    return said if said in signals.BUSY else None


def is_about_to_begin(folder: Path) -> bool:
    """Whether the CLI has only just come up, and has yet to take the prompt in its arguments."""
    about = signals.launched(folder)
    heard = modified(signals.log_path(folder)) or launch.up_since(folder) or 0
    if not about.prompted or time.time() - heard > PROMPT_SECONDS:
        return False
    return not signals.count_busy(folder, about)


def is_stuck(folder: Path, state: State) -> bool:
    """Whether somebody should look at the pane of an agent that is still starting."""
    since = launch.up_since(folder) if state == "starting" else None
    return since is not None and time.time() - since > STUCK_SECONDS
