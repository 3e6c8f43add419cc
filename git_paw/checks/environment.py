"""Doctor's Environment group: git, tmux and the repository."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from git_paw import __version__, process
from git_paw.checks.findings import Finding, Scene, fail, from_error, ok, warn
from git_paw.checks.sandbox import obstacle
from git_paw.config import Config
from git_paw.errors import PawError
from git_paw.files import exists, is_file
from git_paw.git import branches
from git_paw.git import command as git
from git_paw.git.repo import NotARepo, Repo, discover, settings
from git_paw.session.state import names
from git_paw.tmux import server as tmux

_MAKE_WRITABLE = "Make it a folder that you can write to, or work in a clone of your own."


def check(scene: Scene) -> Iterator[Finding]:
    yield _itself()
    yield (found_git := _version("git", "--version", git.MINIMUM_VERSION))
    yield (found_tmux := _version("tmux", "-V", tmux.MINIMUM_VERSION))
    if found_git.status != "fail":
        yield _repository(scene.repo, scene.config)
    if found_tmux.status != "fail":
        yield _tmux_settings()


def _itself() -> Finding:
    if not shutil.which("git-paw"):
        folder = Path(sys.argv[0]).parent
        return warn("git-paw", "not on PATH, so git cannot find it", f"Add {folder} to PATH.")
    return ok("git-paw", f"{__version__}, on Python {sys.version.split()[0]}")


def _version(program: str, flag: str, minimum: tuple[int, int]) -> Finding:
    needed = f"{program} {minimum[0]}.{minimum[1]} or newer"
    try:
        said = process.run([program, flag], timeout=10).out.strip()
    except PawError as error:
        return fail(program, error.cause, f"Install {needed} with your package manager.")
    number = re.search(r"(\d+)\.(\d+)\S*", said)
    if number is None:
        return warn(
            program, f"cannot tell its version from {said!r}", f"Check that it is {needed}."
        )
    if (int(number[1]), int(number[2])) < minimum:
        return fail(program, f"{number[0]} is too old", f"Upgrade to {needed}.")
    return ok(program, number[0])


def _repository(repo: Repo | None, config: Config) -> Finding:
    name = "repository"
    try:
        repo = repo or discover()
    except PawError as error:
        return from_error(name, error, "warn" if isinstance(error, NotARepo) else "fail")
    # A repository that is bare on purpose has no index.
    bare = settings(repo).get("core.bare", "false").lower() in ("true", "yes", "on", "1", "")
    if bare and repo.root != repo.common_dir and exists(repo.common_dir / "index"):
        detail = f"{repo.root} has a checkout, but is marked bare"
        return fail(name, detail, "Run there: git config core.bare false")
    for folder in (repo.state_dir, repo.paw_dir / "sessions"):
        if blocked := obstacle(folder):
            return fail(name, f"{blocked} is not a folder that you can write to", _MAKE_WRITABLE)
    if blocked := obstacle(names.worktree_path(repo, config, "agent").parent):
        elsewhere = 'Or set worktree_placement = "child".' * (blocked == repo.root.parent)
        detail = f"worktrees go in {blocked}, which you cannot write to"
        return fail(name, detail, f"{_MAKE_WRITABLE}\n{elsewhere}".strip())
    try:
        branches.resolve_base(repo.here, None)
    except PawError as error:
        return from_error(name, error, "warn")
    return ok(name, str(repo.root))


def _tmux_settings() -> Finding:
    name = "tmux settings"
    try:
        # By its path: plain `tmux` would make the socket's folder.
        server = tmux.Server(tmux.default_socket())
        options = server.ask("show-options", "-s", ";", "show-options", "-g")
    except PawError as error:
        return from_error(name, error)
    # With no server, starting one would run the user's config, so its text is read instead.
    text = options if options is not None else "\n".join(map(_without_comments, _tmux_configs()))
    setting = r"( -\w*u\w*(?: +-\w+)* +)?\b((?:exit|destroy)-unattached)[ \t]*['\"]?([\w-]*)"
    values = {key: "off" if unset else value for unset, key, value in re.findall(setting, text)}
    if values.get("exit-unattached", "off") not in ("off", "0", "no"):
        return warn(
            name,
            "exit-unattached is on, which would end every agent once no client is attached",
            "start turns it off for the whole server. Remove it from your tmux.conf,\n"
            "or a reload turns it on again.",
        )
    if values.get("destroy-unattached", "off") not in ("off", "0", "no"):
        return ok(name, "destroy-unattached is on, and git-paw turns it off for its own session")
    return ok(name, "a detached session keeps running")


def _tmux_configs() -> list[Path]:
    home = Path(os.path.expanduser("~"))
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    paths = [Path("/etc/tmux.conf"), home / ".tmux.conf", folder / "tmux/tmux.conf"]
    found: list[Path] = []
    for path in paths:
        if is_file(path) and path not in found:
            found.append(path)
            sourced = re.findall(
                r"\bsource(?:-file)?(?: +-\w+)* +['\"]?([^'\"\s]+)", _without_comments(path)
            )
            paths += [Path(os.path.expanduser(os.path.expandvars(each))) for each in sourced]
    return found


def _without_comments(path: Path) -> str:
    return re.sub(r"(?m)^\s*(#|bind).*|[ \t]#(?![{\[(]).*", "", path.read_text(errors="replace"))
