"""Commands that change the session. Each is a process of its own, so that closing the dashboard
never cuts a merge short."""

import os
import re
import tempfile
from pathlib import Path

from git_paw import process
from git_paw.files import is_dir
from git_paw.git.repo import Repo

_TAIL_BYTES = 64_000
_SCRIPT = 'cd "$1" && shift && "$@"; printf "$0 %s" $?'


class Job:
    def __init__(self, repo: Repo, *arguments: str) -> None:
        self.title = " ".join(word for word in arguments if not word.startswith("--"))
        self.output = ""
        self.code: int | None = None
        self._mark = f"exit-{os.urandom(6).hex()}"
        self._log, path = tempfile.mkstemp()
        # `here` may be the worktree that was just removed.
        folder = repo.here if is_dir(repo.here) else repo.root
        command = [*process.own_module("git_paw"), *arguments]
        try:
            process.spawn(["/bin/sh", "-c", _SCRIPT, self._mark, folder, *command], log=Path(path))
        finally:
            os.unlink(path)

    def update(self) -> None:
        if self.code is None:
            start = max(os.fstat(self._log).st_size - _TAIL_BYTES, 0)
            output = os.pread(self._log, _TAIL_BYTES, start).decode(errors="replace")
            if ended := re.search(rf"{self._mark} (\d+)$", output):
                self.code, output = int(ended[1]), output[: ended.start()]
                os.close(self._log)
            self.output = output.rstrip("\n")
