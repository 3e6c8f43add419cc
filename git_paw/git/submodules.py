"""A linked worktree's submodules. Each is a repository of its own, inside the admin folder."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from git_paw.files import entries, exists, is_dir, is_file, read_optional, write_atomic
from git_paw.git import command as git
from git_paw.git.repo import git_dir_of, link_file
from git_paw.process import CommandFailed

log = logging.getLogger(__name__)

# Lists the commits that a submodule was cloned with, which its source therefore has too.
_CLONED = "git-paw-cloned"


def register(path: Path) -> bool:
    """Note the submodules of `path` in its config, which `fill` needs. False if it has none."""
    if not is_file(path / ".gitmodules"):
        return False
    git.write(path, "submodule", "--quiet", "init", ok=None)  # It fails on a gitlink with no URL.
    return True


def fill(path: Path, model: Path) -> None:
    """Check out the submodules of `path`, from those of the checkout `model` where it has them."""
    for name, folder in _declared(path).items():
        local = git_dir_of(model / folder) or model / folder / ".git"
        update = ("--literal-pathspecs", "submodule", "--quiet", "update", "--checkout")
        if _setting(path, name, "update") == "none" or not (url := _setting(path, name, "url")):
            continue
        if is_dir(local):
            # The path is ours, not one from .gitmodules, so it is safe to allow.
            settings = {f"submodule.{name}.url": str(local), "protocol.file.allow": "always"}
            git.write(path, *update, "--no-fetch", "--", folder, env=_as_env(settings), ok=None)
            if exists(path / folder / ".git"):
                _point_at_origin(path / folder, local, url)
        try:
            # After a local clone this fetches only if the commit is one that the model lacks.
            git.write(path, *update, "--force", "--", folder)
        except CommandFailed as failure:
            if is_dir(local):
                raise
            # The user does without it too, perhaps for want of access.
            log.warning("the submodule %s is left empty:\n%s", folder, failure.result.err.strip())
        if own := git_dir_of(path / folder):
            tips = git.read(path / folder, "rev-parse", "HEAD", "--all").out
            write_atomic(own / _CLONED, tips.encode())
            if register(path / folder):
                fill(path / folder, model / folder)


def repositories(git_dir: Path) -> Iterator[Path]:
    """Those that go with `git_dir`, checked out or not, at any depth."""
    todo = entries(git_dir / "modules")
    for folder in todo:
        if is_file(folder / "HEAD"):
            yield folder
            yield from repositories(folder)
        elif is_dir(folder):  # A name may hold slashes.
            todo += entries(folder)


def cloned_with(git_dir: Path) -> list[str]:
    return (read_optional(git_dir / _CLONED) or b"").decode().split()


def relink(git_dir: Path, path: Path) -> None:
    """Mend the links between a checkout that has moved and its submodules' repositories."""
    for name, folder in _declared(path).items() if exists(git_dir / "modules") else ():
        own, checkout = git_dir / "modules" / name, path / folder
        if is_file(checkout / ".git") and is_dir(own):
            link_file(checkout, Path(os.path.relpath(own, checkout)))
            place = os.path.relpath(checkout, own)
            git.write(Path("/"), "config", "-f", own / "config", "core.worktree", place)
            relink(own, checkout)


def _declared(path: Path) -> dict[str, str]:
    """Each submodule's folder by its name. Only what the index has too, and so git has checked."""
    if not is_file(path / ".gitmodules"):
        return {}
    pattern = r"^submodule\..*\.path$"
    listed = git.read(path, "config", "-z", "-f", ".gitmodules", "--get-regexp", pattern, ok=(0, 1))
    index = git.fields(git.read(path, "ls-files", "-z", "--stage", "-t").out)
    links = {item.partition("\t")[2] for item in index if item.startswith("H 160000 ")}
    found = {}
    for key, _, folder in (item.partition("\n") for item in git.fields(listed.out)):
        name = key.removeprefix("submodule.").removesuffix(".path")
        if folder in links and ".." not in name.split("/") and not name.startswith("/"):
            found[name] = folder
    return found


def _setting(path: Path, name: str, key: str) -> str:
    return git.read(path, "config", f"submodule.{name}.{key}", ok=(0, 1)).out.removesuffix("\n")


def _as_env(settings: dict[str, str]) -> dict[str, str]:
    """Unlike `-c`, this takes a key with `=` in it."""
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _point_at_origin(checkout: Path, local: Path, url: str) -> None:
    """Make a local clone look like one of `url`, so that a push goes there and not to the model."""
    git.write(checkout, "remote", "set-url", "--", "origin", url)
    tracking = "+refs/remotes/origin/*:refs/remotes/origin/*"
    options = ("--quiet", "--prune", "--no-recurse-submodules", "--update-shallow")
    git.write(checkout, "-c", "protocol.file.allow=always", "fetch", *options, local, tracking)
