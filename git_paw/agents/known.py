"""What differs between agent CLIs, as data.

Arguments may hold `{prompt}`, `{id}` (of the conversation), `{brief}`, `{brief_file}`,
`{brief_toml}`, `{mcp_toml}`, `{folder}` (the agent's private files) and `{folder_url}`.
"""

from typing import Literal

from msgspec import Struct

from git_paw.config import Approval

Signal = Literal["starting", "working", "waiting", "idle"]
Args = list[str]


class Profile(Struct, frozen=True):
    name: str
    display_name: str
    command: Args
    env: dict[str, str] = {}
    package: str | None = None  # On npm, for a command such as `npx PACKAGE`.
    home: tuple[str, str] | None = None  # The variable that names its own folder, and the default.
    args: Args = []  # At every launch.
    approval: dict[Approval, Args] = {}

    prompt_args: Args | None = None  # Without them, the first prompt is pasted.
    submit_delay_ms: int = 300
    command_marks: str = ""  # Text that starts with one of these is a command, not a message.
    input_mark: str | None = None  # What its input box begins with, from the first column.
    brief_args: Args | None = None
    brief_in_prompt: bool = False
    brief_replaces: str | None = None  # The key of its config.toml that `brief_args` would hide.
    mcp_args: Args | None = None

    new_args: Args = []  # With an `{id}` of our choice.
    resume_args: Args | None = None
    latest_args: Args | None = None  # The folder's newest conversation, or else a new one.
    transcripts: str | None = None  # In `home`: a conversation's file, whose name ends in its id.

    titles: dict[Signal, str] = {}  # A pattern for the pane's title in each state.
    ready_early: bool = False  # It says that it is idle before it can take a message.
    hooks: Literal["json", "opencode"] | None = None
    hook_env: dict[str, str] = {}
    records: str | None = None  # In `home`: the folder where each process keeps its own state.


_TABLE = [
    Profile(
        "claude",
        "Claude Code",
        ["claude"],
        package="@anthropic-ai/claude-code",
        home=("CLAUDE_CONFIG_DIR", ".claude"),
        # A plugin adds to the user's hooks and flags, where --settings would replace theirs.
        args=["--plugin-dir", "{folder}/plugin"],
        approval={
            "manual": ["--permission-mode", "manual"],
            "auto": ["--permission-mode", "auto"],
            "full-auto": ["--dangerously-skip-permissions"],
        },
        prompt_args=["--", "{prompt}"],
        command_marks="/!",
        input_mark="❯",
        brief_args=["--append-system-prompt", "{brief}"],
        resume_args=["--resume", "{id}"],
        hooks="json",
        records="sessions",
    ),
    Profile(
        "codex",
        "Codex",
        ["codex"],
        package="@openai/codex",
        home=("CODEX_HOME", ".codex"),
        # Through its shared server, one pane's commands would get another's environment.
        args=["--no-daemon", "-c", 'tui.terminal_title=["activity","run-state","thread-id"]'],
        approval={
            "manual": ["--sandbox", "read-only", "--ask-for-approval", "on-request"],
            "auto": ["--sandbox", "workspace-write", "--ask-for-approval", "on-request"],
            "full-auto": ["--dangerously-bypass-approvals-and-sandbox"],
        },
        prompt_args=["--", "{prompt}"],
        command_marks="/!",
        input_mark="›",
        brief_args=["-c", "developer_instructions={brief_toml}"],
        brief_replaces="developer_instructions",
        # Its sandbox blocks loopback, and MCP servers run outside it.
        mcp_args=["-c", "mcp_servers.git-paw={mcp_toml}"],
        resume_args=["resume", "{id}"],
        transcripts="sessions/*/*/*/rollout-*-{id}*.jsonl",
        titles={
            "waiting": r"\W*Action Required",
            "working": r"\W*(Working|Thinking|Waiting)",
            "idle": r"\W*Ready",
        },
    ),
    Profile(
        "gemini",
        "Gemini CLI",
        ["gemini"],
        package="@google/gemini-cli",
        approval={
            "manual": ["--approval-mode", "default"],
            "auto": ["--approval-mode", "auto_edit"],
            "full-auto": ["--approval-mode", "yolo"],
        },
        prompt_args=["--prompt-interactive={prompt}"],
        command_marks="/!?",
        input_mark=" >",
        brief_in_prompt=True,
        latest_args=["--resume", "latest"],
        ready_early=True,
        titles={"waiting": r"\W*Action Required", "working": r"✦|\W*Working", "idle": r"\W*Ready"},
    ),
    Profile(
        "opencode",
        "opencode",
        ["opencode"],
        package="opencode-ai",
        approval={"full-auto": ["--auto"]},
        prompt_args=["--prompt={prompt}"],
        command_marks="/!",
        input_mark="  ┃",
        brief_args=[],  # The plugin adds it.
        # Not --continue, which opens the newest conversation of any worktree.
        resume_args=["--session", "{id}"],
        ready_early=True,
        hooks="opencode",
        hook_env={"OPENCODE_CONFIG_CONTENT": '{"plugin": ["{folder_url}/opencode.mjs"]}'},
    ),
    Profile(
        "qwen",
        "Qwen Code",
        ["qwen"],
        package="@qwen-code/qwen-code",
        approval={
            "manual": ["--approval-mode", "default"],
            "auto": ["--approval-mode", "auto"],
            "full-auto": ["--approval-mode", "yolo"],
        },
        prompt_args=["--prompt-interactive={prompt}"],
        command_marks="/!?",
        input_mark="  >",
        brief_args=["--append-system-prompt", "{brief}"],
        resume_args=["--resume", "{id}"],
        hooks="json",
        titles={"waiting": "✳", "working": "◐"},
        hook_env={"QWEN_CODE_SYSTEM_DEFAULTS_PATH": "{folder}/plugin/hooks/hooks.json"},
    ),
    Profile(
        "aider",
        "Aider",
        ["aider"],
        args=["--no-gitignore"],  # Or it offers to edit a tracked file.
        approval={"full-auto": ["--yes-always"]},
        command_marks="/!",
        brief_args=["--read", "{brief_file}"],
        latest_args=["--restore-chat-history"],
    ),
    Profile(
        "copilot",
        "GitHub Copilot CLI",
        ["copilot"],
        package="@github/copilot",
        prompt_args=["-i", "{prompt}"],
        command_marks="/!",
        brief_in_prompt=True,
        new_args=["--session-id", "{id}"],
        resume_args=["--session-id", "{id}"],
    ),
    Profile(
        "cursor-agent",
        "Cursor Agent",
        ["cursor-agent"],
        approval={"full-auto": ["--force"]},
        prompt_args=["--", "{prompt}"],
        command_marks="/!",
        brief_in_prompt=True,
    ),
    Profile(
        "pi",
        "Pi",
        ["pi"],
        prompt_args=["--", "{prompt}"],
        command_marks="/!",
        brief_args=["--append-system-prompt", "{brief}"],
        new_args=["--session-id", "{id}"],
        resume_args=["--session-id", "{id}"],
    ),
    Profile(
        "droid",
        "Droid",
        ["droid"],
        prompt_args=["--", "{prompt}"],
        command_marks="/!",
        brief_args=["--append-system-prompt", "{brief}"],
    ),
    *(
        Profile(name, display_name, [name], command_marks="/!")
        for name, display_name in {
            "amp": "Amp",
            "agy": "Antigravity",
            "vibe": "Mistral Vibe",
            "cline": "Cline",
            "junie": "Junie",
            "cn": "Continue",
            "kilo": "Kilo Code",
            "kimi": "Kimi",
        }.items()
    ),
]

KNOWN = {cli.name: cli for cli in _TABLE}
