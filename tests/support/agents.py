"""A scripted agent whose state a test decides.

    agents = ScriptedAgents(project)      # Puts a fake `codex` first on PATH.
    project.start("a", cli="codex")
    agents.signal("a", "waiting")         # Returns once `status` says so.
    agents.typed("a")                     # What was sent to it.

Like the real Codex, it signals through its pane's title. A script of your own can do the same:
install it with `program("codex", ...)`, and put `title("working")` in it. Its prompt is the
argument after `--`.
"""

import os
import shlex
from pathlib import Path

from tests.support.processes import until
from tests.support.project import program, tmux

TITLES = {"working": "Working", "waiting": "[ ! ] Action Required", "idle": "Ready"}


def title(state):
    """The shell command that signals `state`."""
    return f"printf '\\033]2;%s\\007' {shlex.quote(TITLES[state])}"


class ScriptedAgents:
    def __init__(self, project, first="idle", name="codex"):
        """`first` is the state that each begins in. With None it stays `starting`.

        One that has a prompt counts as idle only after it has been working.
        """
        self.project = project
        self._home = Path(os.environ["HOME"])
        own = '"$HOME/$GIT_PAW_AGENT_ID"'
        begin = title(first) if first else ""
        program(
            name,
            f'printf \'%s\\0\' "$0" "$@" > {own}.new; : >> {own}.typed\n'
            f"{begin}\nmv {own}.new {own}.args\n"
            "while IFS= read -r line; do\n"
            f"  printf '%s\\n' \"$line\" >> {own}.typed; {title('working')}\n"
            "done",
        )

    def signal(self, branch, state):
        self.set_title(branch, state)
        self.project.wait_for_state(branch, state)

    def set_title(self, branch, state):
        """For a state that may be over before `status` has seen it."""
        agent = self.project.agent(branch)
        self.arguments(agent["agent_id"])
        terminal = tmux("display-message", "-p", "-t", agent["pane_id"], "#{pane_tty}")
        descriptor = os.open(terminal, os.O_WRONLY | os.O_NOCTTY)
        os.write(descriptor, f"\033]2;{TITLES[state]}\007".encode())
        os.close(descriptor)

    def arguments(self, agent_id):
        """Those of its latest launch."""
        path = self._home / f"{agent_id}.args"
        until(path.exists)
        return os.fsdecode(path.read_bytes()).split("\0")[1:-1]

    def typed(self, agent_id):
        """Each line that is typed also makes it `working`."""
        self.arguments(agent_id)
        return (self._home / f"{agent_id}.typed").read_text()
