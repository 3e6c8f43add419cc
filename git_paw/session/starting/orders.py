"""What each pane of a session is told to run."""

import shutil
from pathlib import Path

from git_paw import process
from git_paw.agents import briefs, invocation, launch, prompts, signals
from git_paw.agents.profiles import Profile
from git_paw.config import Config
from git_paw.git.repo import Repo
from git_paw.session.state import logs, record
from git_paw.session.state.live import RUN_VARIABLE, run_mark
from git_paw.session.state.record import DASHBOARD, SUPERVISOR, Agent, Session
from git_paw.tmux import taps
from git_paw.tmux.panes import tag
from git_paw.tmux.server import Command


def keep_prompt(repo: Repo, agent_id: str, prompt: str) -> None:
    """Stored before the launch, so that a start that is interrupted cannot drop it."""
    prompts.keep(record.agent_dir(repo, agent_id), prompt)


def for_agent(repo: Repo, config: Config, session: Session, agent: Agent, cli: Profile) -> Command:
    own = {"GIT_PAW_BRANCH": agent.branch, "GIT_PAW_PORT": str(agent.port)}
    first = not launch.has_started(record.agent_dir(repo, agent.id))
    setup = config.worktree.setup if first else []
    brief = briefs.agent_brief(agent.id, agent.branch)
    return _command(repo, config, session, agent.id, agent.worktree, cli, own, setup, brief)


def for_supervisor(repo: Repo, config: Config, session: Session, cli: Profile) -> Command:
    brief = briefs.supervisor_brief()
    return _command(repo, config, session, SUPERVISOR, repo.root, cli, {}, [], brief)


def for_dashboard(repo: Repo, session: Session) -> Command:
    env = launch.caller_env() | {RUN_VARIABLE: run_mark(session, DASHBOARD)}
    env.pop("GIT_PAW_AGENT_ID", None)
    argv = [*process.own_module("git_paw"), "dashboard"]
    launcher = launch.write_orders(record.agent_dir(repo, DASHBOARD), repo.root, argv, env)
    return [*launcher, tag(session.uid, DASHBOARD)]


def _command(
    repo: Repo,
    config: Config,
    session: Session,
    name: str,
    cwd: Path,
    cli: Profile,
    extra: dict[str, str],
    setup: list[str],
    brief: str,
) -> Command:
    env = launch.caller_env() | cli.env | extra
    env |= {"GIT_PAW_AGENT_ID": name, RUN_VARIABLE: run_mark(session, name)}
    wishes = invocation.Wishes(config.supervisor.agent_approval, None, None, name != SUPERVISOR)
    if session.broker_url:
        env["GIT_PAW_BROKER_URL"] = session.broker_url
        env["GIT_PAW_BROKER_TOKEN"] = record.token_file(repo).read_text()
        mcp = [*process.own_module("git_paw"), "mcp", "--repo", str(repo.root)]
        wishes = wishes._replace(brief=brief, mcp=mcp)
    folder = record.agent_dir(repo, name)
    argv, env, marks = invocation.prepare(folder, cli, env, wishes)
    # The launcher sets these up itself, so that they miss nothing of the CLI's first moments.
    watch = taps.note_titles(signals.log_path(folder)) if cli.titles else []
    if config.logging.enabled:
        watch.append(logs.recording(repo, name))
    tmux = [shutil.which("tmux") or "tmux", *taps.as_arguments(watch)] if watch else []
    launcher = launch.write_orders(folder, cwd, argv, env, setup, marks=marks, tmux=tmux)
    return [*launcher, tag(session.uid, name)]
