"""Which files git tracks, which it ignores, and which match patterns of gitignore syntax."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePath

from git_paw.files import read_optional
from git_paw.git import command as git
from git_paw.git.repo import Repo
from git_paw.git.sandbox import HERE


def tracked(checkout: Path) -> set[str]:
    return set(git.fields(git.read(checkout, "ls-files", "-z").out))


def comes_with_repo(root: Path, path: Path) -> bool:
    """Whether a clone or a pull decides what is read at `path`, which is below `root`.

    It does if the file is tracked, or a link or a submodule on the way to it, under any
    spelling that the file system may take for the same name.
    """
    names = tracked(root)
    ways = [way for way in {path, path.resolve()} if way.is_relative_to(root)]
    return any(_meets_tracked(root, way.relative_to(root).parts, names) for way in ways)


def untracked_matching(repo: Repo, patterns: list[str]) -> list[str]:
    """Files of the main checkout. A nested repository is one item, ending in `/`."""
    excludes = [f"--exclude={pattern}" for pattern in patterns]
    listed = git.read(repo.root, *_at(repo), "ls-files", "-z", "--others", "--ignored", *excludes)
    return git.fields(listed.out)


def keep_ignored(repo: Repo, copies: dict[Path, list[str]]) -> list[str]:
    """Have each worktree ignore those of its copied files that the main checkout ignores.

    An older branch may lack the rule, and its agent would then commit a secret. Returns the
    files that neither ignores.
    """
    bare = {*set(names) - ignored(path, names) for path, names in copies.items()}
    if not bare:
        return []
    chains = [[*map(str, reversed(PurePath(name).parents[:-1])), name] for name in bare]
    by_main = ignored(repo.root, {*chain for chain in chains}, *_at(repo))
    topmost = {next((path for path in chain if path in by_main), "") for chain in chains} - {""}
    rules = sorted(re.sub(r"([\\*?\[ ])", r"\\\1", path).replace("\n", "?") for path in topmost)
    exclude = repo.common_dir / "info" / "exclude"
    present = os.fsdecode(read_optional(exclude) or b"").split("\n")
    if new := "".join(f"/{rule}\n" for rule in rules if f"/{rule}" not in present):
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as file:
            file.write(os.fsencode(f"\n# git-paw copies these into worktrees.\n{new}"))
    return sorted(bare - by_main)


def _meets_tracked(folder: Path, parts: tuple[str, ...], names: set[str]) -> bool:
    for part in parts:
        heads = {name.partition("/")[0] for name in names}
        same = {head for head in heads if _is_same(folder, head, part)}
        # A submodule that a pull removed stays behind, untracked.
        if same & names or os.path.lexists(folder / part / ".git"):
            return True
        splits = (name.partition("/") for name in names)
        folder, names = folder / part, {rest for head, _, rest in splits if head in same}
    return False


def _is_same(folder: Path, one: str, other: str) -> bool:
    if len({unicodedata.normalize("NFKC", name).casefold() for name in (one, other)}) == 1:
        return True
    try:
        return os.path.samefile(folder / one, folder / other)
    except OSError:
        return False


def ignored_items(worktree: Path) -> list[str]:
    """What a rule matches. An ignored folder is one item, ending in `/`, and is not entered."""
    flags = ("-z", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all")
    listed = git.read(worktree, *HERE, "status", "--porcelain", "--no-renames", *flags)
    return [item[3:] for item in git.fields(listed.out) if item.startswith("!!")]


def ignored(checkout: Path, names: Iterable[str], *options: str, index: bool = False) -> set[str]:
    """Those of `names` that a rule matches. With `index`, tracked files are left out."""
    # `./` keeps a leading colon from being read as pathspec magic.
    asked = os.fsencode("".join(f"./{name}\0" for name in names))
    arguments = ("check-ignore", "-z", "--stdin", *["--no-index"] * (not index))
    found = git.read(checkout, *options, *arguments, stdin=asked, ok=(0, 1))
    return {name.removeprefix("./") for name in git.fields(found.out)}


def _at(repo: Repo) -> tuple[str, str]:
    """Named outright, because a bare repository has no work tree of its own."""
    return f"--git-dir={repo.common_dir}", "--work-tree=."
