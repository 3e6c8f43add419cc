"""What a CLI is launched with: its prompt, its brief, its permissions and its conversation."""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.agents import ScriptedAgents
from tests.support.processes import until
from tests.support.project import program, run, tmux

AWKWARD = '-x it\'s "$HOME" `id` #{pane_id} %s {prompt} {id} \\n é 日本;\n\n\tsecond line;'
BY_ARGUMENT = '[clis.mine]\nprompt_args = ["--task={prompt}"]\n'


def start(project, cli, prompt):
    Path("prompt").write_bytes(prompt.encode())
    return project.start("a", cli=cli, flags=["--prompt-file", Path("prompt").absolute()])


def restart(project):
    project.paw("stop")
    Path(os.environ["HOME"], "a.args").unlink(missing_ok=True)
    return project.paw("start")


def test_a_prompt_is_one_argument_and_is_sent_once(project):
    agents = ScriptedAgents(project, name="mine")
    project.configure(BY_ARGUMENT + 'resume_args = ["--continue"]\n')
    start(project, "mine", AWKWARD)
    assert agents.arguments("a") == [f"--task={AWKWARD}"]
    restart(project)
    assert agents.arguments("a") == ["--continue"]


def test_a_prompt_too_large_for_an_argument_is_a_private_file(project):
    agents, prompt = ScriptedAgents(project, name="mine"), "é" * 70_000
    project.configure(BY_ARGUMENT)
    start(project, "mine", prompt)
    file = Path(re.search(r"/\S+", agents.arguments("a")[0])[0])
    assert (file.read_text(), file.stat().st_mode & 0o077) == (prompt, 0)
    assert str(file) in restart(project).stderr
    assert agents.arguments("a") == []


def test_a_prompt_outlives_a_failed_setup(project):
    agents = ScriptedAgents(project, name="mine")
    project.configure(BY_ARGUMENT + '[worktree]\nsetup = ["test -e ~/mended"]\n')
    start(project, "mine", "task")
    project.wait_for_state("a", "exited")
    Path(os.environ["HOME"], "mended").touch()
    project.paw("start")
    assert agents.arguments("a") == ["--task=task"]


def test_a_prompt_that_the_cli_never_took_is_given_again(project):
    agents = ScriptedAgents(project, first=None)
    Path(os.environ["HOME"], ".codex").mkdir()
    start(project, "codex", "/task")
    assert agents.arguments("a")[-2:] == ["--", "Message: /task"]
    restart(project)
    assert agents.arguments("a")[-1] == "Message: /task"
    agents.signal("a", "working")
    until(lambda: "Working" in (project.root / ".git/git-paw/agents/a/signals").read_text())
    restart(project)
    assert "--" not in agents.arguments("a")


@pytest.mark.parametrize("broker", ["true", "false"])
def test_a_prompt_is_pasted_once_and_with_no_brief(project, broker):
    agents, prompt = ScriptedAgents(project, name="mine"), f"{AWKWARD}\n{'x' * 5000}"
    project.configure(f"[broker]\nenabled = {broker}\n")
    start(project, "mine", prompt)
    project.wait_for_state("a", "running")
    until(lambda: agents.typed("a") == f"{prompt}\n")
    restart(project)
    project.wait_for_state("a", "running")
    project.paw("send", "a", "more")
    until(lambda: agents.typed("a") == f"{prompt}\nmore\n")
    assert agents.arguments("a") == []


@pytest.mark.parametrize("question", ["Go on? [Y/n] ", "Trust this repository?"])
def test_a_paste_does_not_answer_a_question_and_holds_no_keys(project, question):
    asks = f'printf "{question}"; read -r a'
    program("mine", f'{asks}; printf "\\033[H\\033[Janswer $a\\n"; exec cat')
    start(project, "mine", "stop \x03 here")
    until(lambda: "check pane" in project.paw("status").stdout)
    tmux("send-keys", "-t", project.agent("a")["pane_id"], "y", "Enter")
    project.wait_for_state("a", "running")
    assert "answer y\nYour instructions are in the file" in project.screen("a")


def test_codex_gets_the_brief_after_the_user_s_own_and_the_mcp_server(project):
    agents = ScriptedAgents(project)
    project.write({".codex/config.toml": 'developer_instructions = "Mine."'}, os.environ["HOME"])
    project.start("a", cli="codex")
    arguments = agents.arguments("a")
    given = tomllib.loads("\n".join(word for word in arguments if not word.startswith("-")))
    assert given["developer_instructions"].startswith("Mine.\n\nYou are agent `a`")
    server = given["mcp_servers"]["git-paw"]
    assert server["args"][-3:] == ["mcp", "--repo", str(project.root)]
    assert {"GIT_PAW_AGENT_ID", "GIT_PAW_BROKER_TOKEN"} <= set(server["env_vars"])
    assert Path(project.status()["broker"]["token_file"]).read_text() not in str(arguments)
    assert {word for word in arguments if word.startswith("-")} == {"--no-daemon", "-c"}

    project.configure("[broker]\nenabled = false\n")
    restart(project)
    assert not re.search("instructions|mcp", str(agents.arguments("a")))


def test_gemini_gets_the_brief_with_its_prompt(project):
    agents = ScriptedAgents(project, first="working", name="gemini")
    start(project, "gemini", "task")
    (argument,) = agents.arguments("a")
    assert re.fullmatch(r"--prompt-interactive=You are agent `a`.*\n\ntask", argument, re.S)


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("codex", ["--sandbox", "workspace-write", "--ask-for-approval", "on-request"]),
        ("codex -s read-only", ["-s", "read-only", "--ask-for-approval", "on-request"]),
    ],
)
def test_agent_approval_yields_to_the_user_s_own_flags(project, command, flags):
    agents = ScriptedAgents(project)
    project.configure(f'[supervisor]\nagent_approval = "auto"\n[clis.x]\ncommand = "{command}"\n')
    project.start("a", cli="x")
    assert [w for w in agents.arguments("a") if not re.match("-c|--no-d|.*=", w)] == flags
    assert "no flag for agent_approval" in project.paw("add", "b", "--cli", "cat").stderr


def test_opencode_s_own_settings_are_kept_and_ours_are_not_handed_on(project):
    keep = 'printf %s "$OPENCODE_CONFIG_CONTENT" > ~/new.$$; mv ~/new.$$ ~/"$GIT_PAW_AGENT_ID"'
    program("opencode", f'{keep}; [ "$GIT_PAW_AGENT_ID" = b ] || git-paw add b; exec cat')
    own = {"OPENCODE_CONFIG_CONTENT": '{"model": "m", "plugin": ["p"]}'}
    project.paw("start", "--branches", "a", "--cli", "opencode", env=own)
    until((path := Path(os.environ["HOME"], "b")).exists)
    ours = (project.root / ".git/git-paw/agents/b/opencode.mjs").as_uri()
    assert json.loads(path.read_text()) == {"model": "m", "plugin": ["p", ours]}


def test_git_paw_works_in_a_pane_when_it_is_not_on_path(project):
    program("mine", "git paw --version; exec cat")
    folders = [each for each in os.get_exec_path() if not shutil.which("git-paw", path=each)]
    own, env = Path(sys.executable).with_name("git-paw"), {"PATH": os.pathsep.join(folders)}
    run(own, "start", "--branches", "a", "--cli", "mine", cwd=project.root, env=env)
    until(lambda: re.match(r"git-paw \d", project.screen("a")))
