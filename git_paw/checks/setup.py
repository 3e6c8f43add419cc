"""Doctor's groups for what the user has set up: CLIs, Config and Supervisor."""

import os
import re
import shutil
from collections.abc import Iterator

from git_paw import config as configs
from git_paw import process
from git_paw.agents import profiles
from git_paw.checks.findings import Finding, Level, Scene, fail, from_error, ok, warn
from git_paw.configuring import settings
from git_paw.errors import PawError
from git_paw.files import exists


def check_clis(scene: Scene) -> Iterator[Finding]:
    config = scene.config
    installed = [name for name in profiles.KNOWN if name not in config.clis and shutil.which(name)]
    if installed:
        yield ok("installed", ", ".join(installed))
    elif not config.clis and not config.default_cli:
        remedy = "Install one, or register your own: git paw add-cli NAME COMMAND"
        yield warn("installed", "no known agent CLI is on PATH", remedy)
    for name in config.clis:
        yield _cli(f"clis.{name}", name, scene, "warn")
    for key in ("default_cli", "default_spec_cli"):
        if name := getattr(config, key):
            yield _cli(key, name, scene, "fail")
    for name, preset in config.presets.items():
        if preset.cli:
            yield _cli(f"presets.{name}", preset.cli, scene, "warn")


def check_config(scene: Scene) -> Iterator[Finding]:
    paths = {"user": configs.user_path()}
    if scene.repo:
        paths["repository"] = configs.repo_path(scene.repo.root)
    for name, path in paths.items():
        try:
            layer = configs.read_layer(path)
        except (PawError, OSError) as error:
            yield from_error(name, error)
            continue
        for warning in layer.warnings:
            yield warn(name, warning, "Correct the key, or remove it.")
        if not layer.warnings:
            yield ok(name, str(path) if exists(path) else "none, and none is needed")
    if (gate := scene.config.inference.config) and not os.path.isfile(gate):
        remedy = "Write it with `loopd init`, or correct config under [inference]."
        yield fail("inference", f"{gate} is missing, so no agent can start", remedy)
    if scene.repo and scene.unapproved:
        yield from_error("trust", settings.Untrusted(settings.review(scene.repo)), "warn")


def check_supervisor(scene: Scene) -> Iterator[Finding]:
    supervisor = scene.config.supervisor
    if supervisor.cli:
        yield _cli("cli", supervisor.cli, scene, "fail" if supervisor.enabled else "warn")
    if not supervisor.commands():
        none = (
            "none approved yet"
            if scene.unapproved
            else "none set, so `git paw merge` tests nothing"
        )
        yield ok("commands", none)
    for step, command in supervisor.commands().items():
        if program := _missing_program(command, scene):
            remedy = f"Install it, or correct the {step} command under [supervisor]."
            yield warn(f"{step} command", f"{program} is not found", remedy)
        else:
            yield ok(f"{step} command", command)


def _missing_program(command: str, scene: Scene) -> str | None:
    """Only a plain first word, on our own PATH, can be judged without running the command."""
    first = re.match(r"\s*(?:(?!PATH=)\w+=[\w./:,+=-]*\s+)*([\w./+-]+)(?:\s|$)", command)
    if not first:
        return None
    if os.sep in first[1]:
        program = str(scene.repo.root / first[1]) if scene.repo else first[1]
        return None if shutil.which(program) else program
    # The shell that will run it knows its own words.
    asked = process.run(["/bin/sh", "-c", 'command -v -- "$0"', first[1]], ok=None)
    return first[1] if asked.code else None


def _cli(key: str, name: str, scene: Scene, level: Level) -> Finding:
    try:
        return ok(key, profiles.require(name, scene.config).command[0])
    except PawError as error:
        return from_error(key, error, level)
