"""Finding a CLI's profile: the table of known ones, which `[clis]` in the config extends."""

import os
import re
import shlex
import shutil

from msgspec import structs

from git_paw.agents.known import KNOWN, Profile
from git_paw.config import Cli, Config
from git_paw.errors import PawError

__all__ = ["KNOWN", "Profile"]

# Programs that hand the rest of their arguments to another.
_RUNNERS = {"env", "nice", "nohup", "time", "caffeinate", "npx", "bunx", "pnpx", "pnpm", "direnv"}


def profile(name: str, config: Config) -> Profile:
    """A known name, a `[clis]` name, or any program."""
    custom = config.clis.get(name, Cli())
    given = {key: value for key, value in structs.asdict(custom).items() if value is not None}
    command = [name] if custom.command is None else split_command(name, custom.command)
    like = given.pop("like", None) or _wrapped(command) or (name if name in KNOWN else "none")
    if like != "none" and like not in KNOWN:
        raise PawError(
            f"[clis.{name}] like names no known CLI: {like!r}",
            f"Use one of: {', '.join(KNOWN)}; or none.",
        )
    base = KNOWN.get(like) or Profile(name, name, command)
    if custom.resume_args is not None:
        given |= {"new_args": [], "latest_args": None}
    shown = {"display_name": KNOWN[name].display_name if name in KNOWN else name}
    own = {"name": name, "command": command, "env": base.env | custom.env}
    return structs.replace(base, **shown | given | own)


def _wrapped(command: list[str]) -> str | None:
    """The known CLI that gets the arguments which we add to `command`."""
    programs = command[:1]
    if os.path.basename(command[0]) in _RUNNERS:
        programs = command
    elif "--" in command:  # As in `loopd run --config F -- claude`.
        programs += command[command.index("--") + 1 :][:1]
    for word in programs:
        bare = re.sub(r"(?<=.)@[^/]*$", "", word)  # A package's version.
        for cli in KNOWN.values():
            if os.path.basename(bare) == cli.name or bare == cli.package:
                return cli.name
    return None


def split_command(name: str, command: str | list[str]) -> list[str]:
    try:
        whole = isinstance(command, str) and os.path.isfile(command)  # A path with spaces.
        words = (
            command if isinstance(command, list) else [command] if whole else shlex.split(command)
        )
        return [os.path.expanduser(words[0]), *words[1:]]
    except ValueError, IndexError:
        raise PawError(
            f"the command of the CLI {name} is empty or has an unclosed quote",
            f"Correct [clis.{name}] command.",
        ) from None


def locate(cli: Profile) -> str | None:
    found = shutil.which(cli.command[0], path=cli.env.get("PATH"))
    return found and os.path.abspath(found)


def require(name: str, config: Config) -> Profile:
    """The profile, with its program as an absolute path."""
    cli = profile(name, config)
    program = locate(cli)
    if program is None:
        raise PawError(
            f"the CLI {cli.command[0]!r} is not a program on PATH",
            "Install it. If it is a shell alias or needs arguments, register its command:\n"
            "  git paw add-cli NAME 'COMMAND ARGUMENTS'",
        )
    return structs.replace(cli, command=[program, *cli.command[1:]])


def available(config: Config) -> list[Profile]:
    """The known CLIs that are installed, then every registered one."""
    every = [profile(name, config) for name in {**KNOWN, **config.clis}]
    return [cli for cli in every if cli.name in config.clis or locate(cli)]


def default_cli(config: Config) -> str:
    """The configured CLI, or the only one installed."""
    if config.default_cli:
        return config.default_cli
    names = [cli.name for cli in available(config) if locate(cli)]
    if len(names) == 1:
        return names[0]
    if not names:
        raise PawError(
            "no agent CLI is installed", "Install one, or name any program on PATH with --cli."
        )
    raise PawError(
        f"several agent CLIs are installed: {', '.join(names)}",
        "Name one with --cli, or set default_cli in the config.",
    )
