import pytest

from git_paw.agents import profiles
from git_paw.config import Cli, Config
from git_paw.errors import PawError

CLAUDE = profiles.KNOWN["claude"]


def custom(**keys):
    return profiles.profile("mine", Config(clis={"mine": Cli(**keys)}))


@pytest.mark.parametrize(
    "command",
    [
        "claude --model gemini",
        "/opt/bin/claude",
        "env A=b claude",
        "npx -y @anthropic-ai/claude-code@latest",
        "loopd run --config codex -- claude",
    ],
)
def test_a_command_that_runs_a_known_cli_has_its_abilities(command):
    cli = custom(command=command)
    assert (cli.name, cli.display_name, cli.resume_args) == ("mine", "mine", CLAUDE.resume_args)


@pytest.mark.parametrize("command", ["tool --model claude", "sh -c claude", "claudette"])
def test_a_command_that_only_names_one_has_none(command):
    assert custom(command=command).args == []


def test_like_and_the_user_s_own_keys_decide():
    cli = custom(command="wrapper", like="claude", prompt_args=["-p", "{prompt}"])
    assert (cli.hooks, cli.prompt_args) == ("json", ["-p", "{prompt}"])
    assert custom(command="claude", like="none").args == []
    with pytest.raises(PawError, match="no known CLI"):
        custom(command="wrapper", like="clod")
