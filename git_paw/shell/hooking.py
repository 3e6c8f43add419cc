"""Putting our pre-push hook in front of the repository's own, and taking it away again."""

import filecmp
import itertools
import logging
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from git_paw.errors import PawError
from git_paw.files import exclusive, is_file, private_dir, read_optional, write_atomic
from git_paw.git import hooks
from git_paw.git.hooks import EARLIER
from git_paw.git.repo import Repo, settings

log = logging.getLogger(__name__)


class Change(NamedTuple):
    changed: bool
    path: Path | None  # The file that runs us, or that did.
    earlier: Path | None  # The hook that was there before ours.


def install(repo: Repo) -> Change:
    hook = hooks.find(repo)
    if flaw := hook.flaw:
        raise flaw
    if hook.caller and not (hook.private and hooks.is_shim(hook.caller)):
        return Change(False, hook.caller, None)
    if not hook.private:
        why = "core.hooksPath" if "core.hookspath" in settings(repo) else "a link"
        raise PawError(
            f"{why} sends git to the hooks in {hook.path.parent}",
            f"git-paw edits no hook that may be tracked or shared.\n{hook.how_to_add}",
        )
    folder, script = hook.path.parent, _script()
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(private_dir(repo.state_dir) / "hook.lock"):
        shim, earlier = hooks.shim_in(folder), folder / EARLIER
        path = shim or hook.path
        changed = not (hook.caller and read_optional(path) == script)
        displaced = shim is None and os.path.lexists(path)
        if displaced:
            _make_room(earlier, path)
            path.rename(earlier)
        try:
            if changed:
                write_atomic(path, script, mode=0o755, durable=True)
        except BaseException:
            if displaced:
                earlier.rename(path)
            raise
    return Change(changed, path, earlier if os.path.lexists(earlier) else None)


def uninstall(repo: Repo) -> Change:
    hook = hooks.find(repo)
    # core.hooksPath may have been set since.
    folders = [hook.path.parent] * hook.private + [hooks.own_folder(repo)]
    with exclusive(private_dir(repo.state_dir) / "hook.lock"):
        if change := next(filter(None, map(_take_out, folders)), None):
            return change
    if hook.caller:
        raise PawError(
            f"git-paw is run by {hook.caller}, which it did not write",
            "Remove its lines from that file.",
        )
    return Change(False, None, None)


def _take_out(folder: Path) -> Change | None:
    shim, earlier, current = hooks.shim_in(folder), folder / EARLIER, folder / "pre-push"
    if _same(earlier, current):  # Its tool has written it again.
        earlier.unlink()
    # With no hook at all, an install was killed halfway, or ours was deleted.
    if os.path.lexists(earlier) and (shim or not os.path.lexists(current)):
        return Change(True, shim, earlier.replace(shim or current))
    if shim is None:
        return None
    shim.unlink()
    return Change(True, shim, None)


def _make_room(earlier: Path, current: Path) -> None:
    """Some tool overwrote our hook. What ours used to run is put aside, never lost."""
    if os.path.lexists(earlier) and not _same(earlier, current):
        names = (earlier.with_name(f"{EARLIER}.{number}") for number in itertools.count(1))
        spare = earlier.rename(next(name for name in names if not os.path.lexists(name)))
        log.warning("a hook that had been replaced is kept, and does not run: %s", spare)


def _same(one: Path, other: Path) -> bool:
    return is_file(one) and is_file(other) and filecmp.cmp(one, other, shallow=False)


def _script() -> bytes:
    # By its full path, since an editor or a GUI pushes with a PATH of its own.
    started_as = Path(sys.argv[0]).absolute()
    program = str(started_as) if started_as.name == "git-paw" else "git-paw"
    text = Path(__file__).with_name("pre-push.sh").read_text("utf-8")
    text = text.replace("@MARK@", hooks.MARK).replace("@EARLIER@", EARLIER)
    return os.fsencode(text.replace("@PROGRAM@", shlex.quote(program)))
