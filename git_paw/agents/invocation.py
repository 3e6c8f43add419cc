"""The arguments and environment of one launch of a CLI, filled in from its profile."""

import contextlib
import functools
import json
import logging
import os
import re
import tomllib
from pathlib import Path
from typing import NamedTuple
lazy import uuid

from git_paw.agents import conversation, launch, prompts, signals
from git_paw.agents.activity import TO_PASTE
from git_paw.agents.known import Args, Profile
from git_paw.config import Approval
from git_paw.files import exists, private_dir, write_atomic

log = logging.getLogger(__name__)

# Flags that add up. Any other that the user's own command has is left to them.
_REPEATABLE = ("-c", "--plugin-dir", "--read", "--")
_SHORT = {"--sandbox": "-s", "--ask-for-approval": "-a"}
_NO_TASK = "You have no task yet. Say that you are ready, and wait for one."


class Wishes(NamedTuple):
    approval: Approval | None
    brief: str | None
    mcp: list[str] | None  # The server's command.
    own_folder: bool  # Nobody else holds conversations where it works.


class Invocation(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    marks: list[str]  # For `launch.write_orders`.


def prepare(folder: Path, cli: Profile, env: dict[str, str], wishes: Wishes) -> Invocation:
    """Also writes into `folder` the files that the arguments name."""
    private_dir(folder)
    home = _home(cli, env)
    own_id = conversation.find(folder, cli, home)
    prompts.settle(folder, conversed=bool(own_id and not cli.new_args), home=home)
    prompt = prompts.owed(folder)
    values = {"folder": str(folder), "folder_url": folder.as_uri()}

    resume = None
    if prompt is None and launch.has_started(folder):
        resume = _resume_args(folder, cli, own_id, wishes)
    if resume is None and cli.new_args:
        conversation.note(folder, own_id := str(uuid.uuid4()))
    values["id"] = own_id or ""
    groups = [cli.args, _approval_args(cli, wishes.approval)]
    groups += _session_args(folder, cli, env, wishes, values)
    args = [*_not_given(group, cli.command) for group in groups]
    args += cli.new_args if resume is None else resume

    in_prompt = cli.brief_in_prompt or (
        cli.brief_args and not _not_given(cli.brief_args, cli.command)
    )
    brief = wishes.brief if in_prompt and resume is None else None
    first = _first_message(folder, cli, prompt, brief)
    (folder / TO_PASTE).unlink(missing_ok=True)
    if first and cli.prompt_args:
        placed = any("{prompt}" in word for word in cli.prompt_args)
        args += cli.prompt_args if placed else [*cli.prompt_args, "{prompt}"]
        values["prompt"] = first
    elif first:
        write_atomic(folder / TO_PASTE, os.fsencode(first))
    if cli.ready_early:
        (folder / TO_PASTE).touch(0o600)

    hook_env = _hook_env(cli, env, values)
    about = signals.Launched(
        cli=cli.name,
        hooks=bool(cli.hooks) and len(hook_env) == len(cli.hook_env),
        titles=cli.titles,
        records=str(home / cli.records) if home and cli.records else None,
        prompted="prompt" in values,
        ready_early=cli.ready_early,
        submit_delay_ms=cli.submit_delay_ms,
        command_marks=cli.command_marks,
        input_mark=cli.input_mark,
    )
    signals.prepare(folder, cli, about)
    return Invocation(
        [*cli.command, *(_fill(word, values) for word in args)],
        launch.with_own(env, hook_env | launch.reach_git_paw(folder, env)),
        [prompts.GIVEN] if about.prompted else [],
    )


def _home(cli: Profile, env: dict[str, str]) -> Path | None:
    if cli.home is None:
        return None
    variable, default = cli.home
    # The command may set it, as in `env CODEX_HOME=... codex`.
    env = env | dict(word.split("=", 1) for word in cli.command if "=" in word)
    return Path(env.get(variable) or Path(env.get("HOME") or Path.home(), default))


def _resume_args(folder: Path, cli: Profile, own_id: str | None, wishes: Wishes) -> Args | None:
    if cli.resume_args is not None and (own_id or "{id}" not in " ".join(cli.resume_args)):
        return cli.resume_args
    if cli.latest_args and wishes.own_folder:
        return cli.latest_args
    if exists(prompts.path(folder)):
        log.warning(
            "%s starts afresh: %s has no conversation to resume. Its first prompt is not\n"
            "sent again, and is kept in %s",
            folder.name,
            cli.name,
            prompts.path(folder),
        )
    return None


def _approval_args(cli: Profile, level: Approval | None) -> Args:
    if level and level not in cli.approval:
        _warn_once(f'{cli.name} has no flag for agent_approval = "{level}"; its default holds')
    return cli.approval.get(level, []) if level else []


@functools.cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def _session_args(
    folder: Path, cli: Profile, env: dict[str, str], wishes: Wishes, values: dict[str, str]
) -> list[Args]:
    """The arguments for the brief and the MCP server, whose values it adds to `values`."""
    groups = []
    brief_file = folder / "brief.md"
    brief_file.unlink(missing_ok=True)
    if wishes.brief and cli.brief_args is not None:
        brief = _users_instructions(cli, env) + wishes.brief
        write_atomic(brief_file, os.fsencode(brief))
        values |= {"brief": brief, "brief_toml": _toml(brief), "brief_file": str(brief_file)}
        groups.append(cli.brief_args)
    if wishes.mcp and cli.mcp_args:
        # Names only: the token stays out of `ps`.
        passed = [name for name in env if name.startswith(("GIT_PAW_", "XDG_", "TMUX"))]
        server = {"command": wishes.mcp[0], "args": wishes.mcp[1:], "env_vars": passed}
        # Otherwise the first turn, which may be the only one, begins without the tools.
        waited = {"required": True, "startup_timeout_sec": 120}
        keys = ",".join(f"{key}={_toml(value)}" for key, value in (server | waited).items())
        values["mcp_toml"] = f"{{{keys}}}"
        groups.append(cli.mcp_args)
    return groups


def _users_instructions(cli: Profile, env: dict[str, str]) -> str:
    """Those of the user's own settings that the brief would otherwise replace."""
    if cli.brief_replaces and (home := _home(cli, env)):
        with contextlib.suppress(OSError, ValueError, KeyError):
            settings = tomllib.loads((home / "config.toml").read_text("utf-8-sig"))
            return f"{settings[cli.brief_replaces]}\n\n"
    return ""


def _first_message(folder: Path, cli: Profile, prompt: str | None, brief: str | None) -> str | None:
    if not prompt and not brief:
        return None
    lead = f"{brief}\n\n" if brief else ""
    text = prompts.as_message(lead + (prompt or _NO_TASK), cli.command_marks)
    if cli.command_marks and re.fullmatch(r"[a-z-]+", text):
        text += " "  # Even after `--`, one word such as `update` would be a subcommand.
    fits = prompts.fits_argument if cli.prompt_args else prompts.fits_paste
    return text if fits(text) else lead + prompts.pointer(prompts.path(folder))


def _not_given(group: Args, command: list[str]) -> Args:
    """`group` less each flag, with its values, that the user's `command` sets itself."""
    given = {word.partition("=")[0].removesuffix("-file") for word in command}
    settings = {word.partition("=")[0] for word in command if "=" in word}
    flags: list[Args] = []
    for word in group:
        if word.startswith("-") or not flags:
            flags.append([])
        flags[-1].append(word)

    def is_set(flag: Args) -> bool:
        if flag[0] in _REPEATABLE:
            return flag[-1].partition("=")[0] in settings
        return flag[0] in given or _SHORT.get(flag[0]) in given

    return [*flag for flag in flags if not is_set(flag)]


def _hook_env(cli: Profile, env: dict[str, str], values: dict[str, str]) -> dict[str, str]:
    """A variable that the user has set is extended if it is JSON, and otherwise left alone."""
    own = {}
    for name, template in cli.hook_env.items():
        value = _fill(template, values)
        if not env.get(name):
            own[name] = value
            continue
        with contextlib.suppress(ValueError, TypeError, AttributeError):
            theirs = json.loads(env[name])
            added = {key: [*theirs.get(key, []), *more] for key, more in json.loads(value).items()}
            own[name] = json.dumps(theirs | added)
    return own


def _fill(word: str, values: dict[str, str]) -> str:
    """In one pass, so that braces in a prompt stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), word)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
