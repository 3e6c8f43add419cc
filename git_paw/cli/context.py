"""The repository and config that a command works with."""

from git_paw.cli import approval
from git_paw.cli.parts import on_terminal
from git_paw.config import Config
from git_paw.configuring import settings
from git_paw.git.repo import NotARepo, Repo, discover


def configured() -> tuple[Repo, Config]:
    repo = discover()
    return repo, config_of(repo)


def config_of(repo: Repo | None) -> Config:
    return settings.load(repo, approval.ask if on_terminal() else None)


def optional_repo() -> Repo | None:
    try:
        return discover()
    except NotARepo:
        return None
