"""The real Claude Code and Codex, in a test's own HOME and pointed at a scripted model API."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.model_api import Call

_SCRIPT = Path(__file__).parents[2] / "scripts" / "agent-clis"
# Read at import, before a test's HOME is sealed.
_FOLDER = subprocess.run([_SCRIPT, "--where"], capture_output=True, text=True).stdout.strip()

installed = pytest.mark.skipif(not _FOLDER, reason="scripts/agent-clis has not installed the CLIs")


def set_up(project, cli, api, *, trusted=True):
    """As a user who has signed in would have it. `sealed` restores the environment."""
    os.environ["PATH"] = f"{_FOLDER}{os.pathsep}{os.environ['PATH']}"
    {"claude": _claude, "codex": _codex}[cli](project, api.url, trusted)


def needs_approval(cli, command):
    """The model's call of a shell command that the CLI asks about."""
    if cli == "claude":
        return Call("Bash", {"command": command, "description": "Test"})
    beyond = {"sandbox_permissions": "require_escalated", "justification": "Test"}
    return Call("exec_command", {"cmd": command, **beyond})


def _claude(project, url, trusted):
    os.environ.update(
        ANTHROPIC_BASE_URL=url,
        ANTHROPIC_AUTH_TOKEN="unused",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        DISABLE_AUTOUPDATER="1",
    )
    folders = {str(project.root): {"hasTrustDialogAccepted": trusted}}
    settings = {"hasCompletedOnboarding": True, "projects": folders}
    project.write({".claude.json": json.dumps(settings)}, os.environ["HOME"])


def _codex(project, url, trusted):
    settings = f"""
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        # Test repositories lie in the temporary folder, which the sandbox would let it write.
        sandbox_workspace_write = {{ exclude_slash_tmp = true, exclude_tmpdir_env_var = true }}
        features = {{ apps = false, plugins = false }}
        model_providers.scripted = {{ name = "x", base_url = "{url}/v1", wire_api = "responses" }}
    """
    if trusted:
        settings += f'projects.{json.dumps(str(project.root))}.trust_level = "trusted"\n'
    project.write({".codex/config.toml": settings}, os.environ["HOME"])
