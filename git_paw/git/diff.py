"""A worktree's files against a commit, new files included. Nothing is written into the repo."""

from pathlib import Path

from git_paw.git import command as git
from git_paw.git.repo import Repo
from git_paw.git.sandbox import HERE, sandbox

# Each of these would change what a patch looks like.
_SETTINGS = {"diff.autoRefreshIndex": "true", "diff.suppressBlankEmpty": "false"}
_PLAIN = (
    *("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--find-renames"),
)


def merge_base(path: Path, *bases: str) -> str | None:
    """Where the worktree's HEAD left the first of `bases` that it has history in common with."""
    for base in bases:
        if found := git.read(path, *HERE, "merge-base", "HEAD", base, ok=None).out.strip():
            return found
    return None


def against(repo: Repo, path: Path, commit: str, *options: str) -> str:
    """What `git diff OPTIONS COMMIT` would print if every new file had been added."""
    # Larger files count as binary.
    config = _SETTINGS | ({} if "--binary" in options else {"core.bigFileThreshold": "8m"})
    with sandbox(repo) as box, box.index_of(path) as index:
        # Exit 1: a file cannot be read. The others are added all the same.
        adding = ("add", "--intent-to-add", "--ignore-errors", "--sparse", "--no-all", ".")
        box.git(path, *HERE, *adding, *_unborn(path), index=index, config=config, ok=(0, 1))
        arguments = ("diff", *_PLAIN, *options, commit, "--")
        return box.git(path, *HERE, *arguments, index=index, config=config).out


def _unborn(path: Path) -> list[str]:
    """Pathspecs that leave out nested repositories with no commit, on which a new git fails."""
    new = git.fields(git.read(path, *HERE, "ls-files", "-z", "--others", "--exclude-standard").out)
    return [
        f":(exclude,literal){name[:-1]}"
        for name in new
        if name.endswith("/") and git.read(path / name, "rev-parse", "HEAD", "--", ok=None).code
    ]
