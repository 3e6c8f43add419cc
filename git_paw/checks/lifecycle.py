"""The selftest's nine steps: a real session, changed and checked from outside."""

import contextlib
import os
import re
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from git_paw.broker import listener
from git_paw.broker.client import Client, Unreachable
from git_paw.checks.probe import Deadline, Probe, SeenPane, Unexpected, expect
from git_paw.checks.sandbox import Sandbox, scratch_parent, sweep
from git_paw.errors import PawError
from git_paw.files import exists, read_optional

FIRST, SECOND = "selftest-a", "selftest-b"
_FILE, _CONTENT = "README", b"selftest\n"
_GIT_CONFIG = "[user]\nname = git-paw\nemail = selftest@invalid\n[maintenance]\nauto = false\n"


class Lifecycle:
    sandbox: Sandbox  # With `probe`, from create-repo on.
    probe: Probe

    def __init__(self) -> None:
        self.deadline = Deadline()
        self._made: list[Sandbox] = []
        self._listener: socket.socket | None = None
        self._url = ""
        self._broker_pid: int | None = None
        self._entries: dict[str, Any] = {}  # Each agent's entry, as it was first seen.
        self._pids: dict[str, int] = {}  # The process of each pane that has answered.

    def steps(self) -> dict[str, Callable[[], None]]:
        return {
            "pick-port": self._pick_port,
            "create-repo": self._create_repo,
            "start": self._start,
            "roster-initial": lambda: self._roster(FIRST),
            "add": lambda: self.probe.paw("add", SECOND),
            "roster-after-add": lambda: self._roster(FIRST, SECOND),
            "remove": lambda: self.probe.paw("remove", SECOND),
            "roster-after-remove": lambda: self._roster(FIRST),
            "stop": self._stop,
        }

    def clear(self) -> None:
        if self._listener:
            self._listener.close()
        for sandbox in self._made:
            sandbox.destroy()

    def _pick_port(self) -> None:
        try:
            self._listener = listener.listen()
        except PawError as error:
            raise Unexpected("a free port on 127.0.0.1", f"that {error.cause}") from None
        self._url = listener.url_of(self._listener)

    def _create_repo(self) -> None:
        parent = scratch_parent(self.deadline.left() / 2)
        sweep(parent)
        sandbox = self.sandbox = Sandbox.within(parent)
        self.probe = Probe(sandbox, self.deadline)
        self._made.append(sandbox)
        sandbox.create()
        (sandbox.home / ".gitconfig").write_text(_GIT_CONFIG)
        (sandbox.home / "config" / "git-paw").mkdir(parents=True)
        (sandbox.home / "config/git-paw/config.toml").write_text("supervisor.dashboard = false\n")
        (sandbox.repo / _FILE).write_bytes(_CONTENT)
        self.probe.git("init", "--quiet", "--template=", "--initial-branch=main")
        if not exists(sandbox.repo / ".git" / "HEAD"):
            raise Unexpected("a repository after `git init`", "none")
        self.probe.git("add", _FILE)
        self.probe.git("commit", "--quiet", "--message=Start")

    def _start(self) -> None:
        assert self._listener
        descriptor = self._listener.fileno()
        arguments = ("--supervisor", "--branches", FIRST, "--cli", "cat", "--detach")
        env = {listener.LISTEN_FD: str(descriptor)}
        self.probe.paw("start", *arguments, env=env, fds=[descriptor])
        self._listener.close()  # The broker has it now, and must be the only one.
        try:
            if not exists(self.sandbox.socket):
                raise Unexpected("the session on the private tmux socket", "no such socket")
            sessions = sorted({pane.session for pane in self.probe.panes()})
            expect("the private socket to hold", ["paw-repo"], sessions)
        except Unexpected:
            with contextlib.suppress(PawError):  # Only `stop` knows where the session went.
                self.probe.paw("stop", "--force")
            raise

    def _roster(self, *agents: str) -> None:
        found = self.probe.discovery()
        entries = found["agents"]
        expect("the discovery file to list", list(agents), [each["branch_id"] for each in entries])
        for entry in entries:
            first = self._entries.setdefault(entry["branch_id"], entry)
            for key in first | entry:
                expect(f"the {key} of {entry['branch_id']} to stay", first.get(key), entry.get(key))
        self._check_git(entries)
        self._check_tmux(found["session_name"], entries)
        roster = [(each["agent_id"], each["cli"]) for each in self._ask_broker()["agents"]]
        expect("the broker to list", [(each["branch_id"], each["cli"]) for each in entries], roster)

    def _check_git(self, entries: list[Any]) -> None:
        listed = self.probe.worktrees()
        branches = sorted(["main", *(entry["branch"] for entry in entries)])
        expect("git to list worktrees of", branches, sorted(listed))
        for entry in self._entries.values():
            name, path = entry["branch"], Path(entry["worktree_path"])
            if entry in entries:
                expect(f"git to have {name} at", path, listed[name])
                if read_optional(path / _FILE) != _CONTENT:
                    raise Unexpected(f"{name} to be checked out", f"its {_FILE} missing or changed")
            elif exists(path):
                raise Unexpected(f"the folder of {name} to be gone", "it still there")

    def _check_tmux(self, session: str, entries: list[Any]) -> None:
        panes = {pane.id: pane for pane in self.probe.panes()}
        expect("tmux to have the sessions", [session], sorted({p.session for p in panes.values()}))
        for entry in entries:
            name, pane = entry["branch_id"], panes.pop(entry["pane_id"], None)
            if pane is None:
                raise Unexpected(f"the pane {entry['pane_id']} of {name}", "no such pane in tmux")
            expect(f"the pane of {name} at index", entry["pane_index"], pane.position)
            self._check_pane(name, pane, Path(entry["worktree_path"]))
        expect("panes beside the agents', for the supervisor:", 1, len(panes))
        self._check_pane("supervisor", panes.popitem()[1], self.sandbox.repo)

    def _check_pane(self, name: str, pane: SeenPane, folder: Path) -> None:
        if pane.dead:
            raise self._dead(name, pane)
        if name not in self._pids:
            self._hear_from(name, pane)
        expect(f"{name} to keep the process", self._pids.setdefault(name, pane.pid), pane.pid)
        try:
            expect(f"{name} to run in", folder, Path(psutil.Process(pane.pid).cwd()))
        except psutil.NoSuchProcess:
            raise self._dead(name, pane) from None

    def _hear_from(self, name: str, pane: SeenPane) -> None:
        """A line comes back twice, from the terminal and from `cat`, only once the CLI runs."""
        word, target = os.urandom(4).hex(), ("-t", pane.id)
        ask = ("display-message", "-p", *target, "#{pane_dead}", ";", "capture-pane", "-p", *target)
        pending = ["send-keys", *target, word, "Enter", ";"]

        def answered() -> bool:
            shown = self.probe.tmux(*pending, *ask)
            pending.clear()
            if shown.startswith("1"):
                raise self._dead(name, pane)
            return shown.count(word) >= 2

        if not self.deadline.wait(answered):
            raise Unexpected(f"`cat` to answer for {name}", "no answer", self.probe.screen(pane.id))

    def _dead(self, name: str, pane: SeenPane) -> Unexpected:
        shown = re.sub(r"\n+", "\n", self.probe.screen(pane.id))
        return Unexpected(f"a live pane for {name}", "a dead one", shown)

    def _client(self) -> Client:
        return Client(self._url, (self.probe.state_dir / "token").read_text())

    def _broker_log(self) -> str:
        return os.fsdecode(read_optional(self.probe.state_dir / "daemon.log") or b"")

    def _ask_broker(self) -> Any:
        try:
            status = self._client().status(self.deadline.left())
        except PawError as error:
            seen = f"that {error.cause}"
            raise Unexpected("the broker's roster", seen, self._broker_log()) from None
        if status["restarts"] or self._broker_pid not in (None, status["pid"]):
            raise self._broker_died()
        if self._broker_pid is None and self._accepts(Client(self._url, "wrong")):
            raise Unexpected("the broker to refuse a wrong token", "no refusal")
        self._broker_pid = status["pid"]
        return status

    def _broker_died(self) -> Unexpected:
        return Unexpected("one broker for the whole run", "that it died", self._broker_log())

    def _stop(self) -> None:
        self._ask_broker()
        client = self._client()
        self.probe.paw("stop", "--force")
        asked = {str(128 + number) for number in (signal.SIGTERM, signal.SIGHUP)}
        if set(re.findall(r"daemon ended with (\d+)", self._broker_log())) - asked:
            raise self._broker_died()
        sessions = []
        with contextlib.suppress(Unexpected):  # A server that cannot be asked is found below.
            sessions = sorted({pane.session for pane in self.probe.panes()})
        expect("tmux to have the sessions", [], sessions)
        if not self.deadline.wait(lambda: not self.sandbox.processes()):
            left = [str(each.as_dict(["name"])["name"]) for each in self.sandbox.processes()]
            expect("the processes left to be", [], sorted(left))
        # A program that refuses our token is another, which has been given the port since.
        if self._accepts(client):
            raise Unexpected(f"nothing to listen at {self._url}", "a listener")

    def _accepts(self, client: Client) -> bool:
        """Whether a request is answered or left waiting, and not refused."""
        try:
            client.status(self.deadline.left())
        except Unreachable as error:
            return isinstance(error.__context__, TimeoutError)
        except PawError:
            return False
        return True
