"""A project that remembers every piece of work done in it, and checks that all can still be had.

The stateful test and scripts/crash-test share it.
"""

import hashlib
import itertools
import json
import re
from pathlib import Path

from tests.support.project import Project, run, tmux

BRANCHES = ("a", "b", "feat/c", "feat-c")
KINDS = ("new", "ignored", "edit", "staged", "commit", "detached")

# What a command may answer when it is asked for something that does not fit the moment.
_REFUSALS = re.compile(
    "has no session|has no agent|no agents left|already has an agent|no session to attach to"
    "|has uncommitted work|trash holds nothing|restore never overwrites"
)


def command(verb, branch):
    return {
        "start": ["start", "--cli", "cat", "--branches", f"{branch},spare"],
        "add": ["add", branch],
        "remove": ["remove", branch],
        "force": ["remove", branch, "--force"],
        "stop": ["stop"],
        "purge": ["purge", "--force"],
        "restore": ["restore", branch],
        "status": ["status"],
    }[verb]


def check_answer(arguments, code, errors):
    """A command that ran to its end either worked or refused for a good reason."""
    assert "Traceback" not in errors, errors
    assert code == 0 or (code == 1 and _REFUSALS.search(errors)), (arguments, code, errors)


class Ledger(Project):
    @classmethod
    def open(cls, folder):
        self = cls.create(folder / "app")
        self.commit({".gitignore": "*.secret\n", **{f"src/{n}.txt": f"{n}\n" for n in range(20)}})
        self.files, self.objects, self.numbers = [], set(), itertools.count()
        self.agents, self.trash = [], []
        # Bystanders, which no command may touch.
        self.git("worktree", "add", "-q", "-b", "mine", folder / "mine")
        self.work(folder / "mine", "new")
        self.bystander = tmux("new-session", "-dP", "-F", "#{pane_id}", "-s", "paw-app2", "cat")
        return self

    def work(self, path, kind):
        number = next(self.numbers)
        text = f"work {number}\n"
        name = {"ignored": f"{number}.secret", "edit": "README.md"}.get(kind, f"{number}.txt")
        with open(Path(path, name), "a") as file:
            file.write(text)
        if kind == "detached":
            self.git("checkout", "-q", "--detach", cwd=path)
        if kind in ("staged", "commit", "detached"):
            self.git("add", name, cwd=path)
            self.objects.add(hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest())
        if kind in ("commit", "detached"):
            self.git("commit", "-q", "-m", text, "--", name, cwd=path)
            return
        if kind == "staged":  # So that only the index has the first version.
            text = f"later {text}"
            Path(path, name).write_text(text)
        self.files.append((name, text))

    def fitting(self, verb):
        """The branches for which `verb` has something to do; failing that, all."""
        live = [agent["branch"] for agent in self.agents]
        return {
            "add": [branch for branch in BRANCHES if branch not in live],
            "remove": live,
            "force": live,
            "restore": [item["branch"] for item in self.trash if item["branch"] not in live],
        }.get(verb) or BRANCHES

    def collect_garbage(self):
        self.git("worktree", "prune")
        self.git("reflog", "expire", "--expire-unreachable=now", "--all")
        self.git("gc", "-q", "--prune=now")

    def check(self):
        """git-paw's next command has its say, then everything must agree."""
        status = self.status()
        self.agents, self.trash = status.get("worktrees", []), self.json("restore")["trash"]
        self._check_tmux_and_views(status)
        self._check_work(self._check_worktrees())
        assert self.git("status", "--porcelain") == ""

    def take_everything_back(self):
        """The trash must not only hold the work, but give it back."""
        self.paw("purge", "--force")
        self.check()
        for item in self.trash:
            for folder in self.root.parent.glob("app-*"):
                self.git("worktree", "move", folder, folder.with_name(f"out{next(self.numbers)}"))
            self.paw("restore", item["id"])
        self.check()
        assert self.trash == []

    def _check_tmux_and_views(self, status):
        listed = tmux("list-panes", "-aF", "#{pane_id}").split()
        panes = [agent["pane_id"] for agent in self.agents if agent["pane_id"]]
        assert sorted(listed) == sorted([self.bystander, *panes])
        shown = [
            (agent["branch_id"], agent["worktree_path"], agent["pane_id"])
            for path in self.root.glob(".git-paw/sessions/*.json")
            for agent in json.loads(path.read_text())["agents"]
        ]
        assert shown == [(a["agent_id"], a["worktree_path"], a["pane_id"]) for a in self.agents]
        if panes:
            served = self.broker(status=status)["agents"]
            assert [a["agent_id"] for a in served] == [a["agent_id"] for a in self.agents]

    def _check_worktrees(self):
        """git lists every folder and no other; only those in the trash are locked."""
        blocks = [b.split("\n") for b in self.git("worktree", "list", "--porcelain").split("\n\n")]
        locked = {
            Path(lines[0].removeprefix("worktree ")): any(x.startswith("locked") for x in lines)
            for lines in blocks
        }
        expected = dict.fromkeys(self.root.parent.iterdir(), False)
        expected |= {Path(item["path"]): True for item in self.trash}
        assert locked == expected
        assert {Path(agent["worktree_path"]) for agent in self.agents} <= set(expected)
        for path in expected:
            assert len(list((path / "src").iterdir())) == 20, f"{path} is half checked out"
        return list(expected)

    def _check_work(self, places):
        for name, text in self.files:
            copies = [place / name for place in places if (place / name).exists()]
            assert any(text in copy.read_text() for copy in copies), f"lost {text!r} in {name}"
        reach = ("rev-list", "--objects", "--no-object-names", "--all", "--indexed-objects")
        assert self.objects <= set(run("git", *reach, cwd=self.root).stdout.split())
