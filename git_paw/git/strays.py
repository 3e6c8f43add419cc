"""The files of a checkout that its index does not name, found without asking git.

git overlooks some, such as a `.git` folder among tracked files, or a name that differs from a
tracked one only in case. So nothing here depends on git's config or its ignore rules.
"""

import itertools
import os
from collections.abc import Collection, Iterator
from pathlib import Path

_TAG = b"Signature: 8a477f597d28d172789f06886806bc55"  # The Cache Directory Tagging Specification.
_IN_A_VIRTUALENV = {
    *("bin", "etc", "include", "lib", "lib64", "man", "share"),
    *("pyvenv.cfg", "CACHEDIR.TAG", ".gitignore", ".lock"),
}
_PACKAGE_MANAGERS = (".package-lock", ".modules", ".pnpm", ".yarn")


def strays(root: Path, tracked: Collection[str]) -> list[str]:
    """All but caches. A folder that holds several is one item, ending in `/`."""
    folders = {""}
    for name in {name.rpartition("/")[0] for name in tracked}:
        while name not in folders:
            folders.add(name)
            name = name.rpartition("/")[0]
    found: list[str] = []
    todo = [""]
    for prefix in todo:
        with os.scandir(f"{root}/{prefix}") as items:
            for item in items:
                name = prefix + item.name
                if name in tracked or name == ".git":
                    continue
                if name in folders and item.is_dir(follow_symlinks=False):
                    todo.append(f"{name}/")
                else:
                    inside = list(itertools.islice(_worth_keeping(item, name), 2))
                    found += inside if len(inside) < 2 else [f"{name}/"]
    return sorted(found)


def _worth_keeping(item: os.DirEntry[str], name: str) -> Iterator[str]:
    if not item.is_dir(follow_symlinks=False):
        # A socket or a pipe holds nothing.
        if item.name != ".DS_Store" and (item.is_symlink() or item.is_file()):
            yield name
        return
    try:
        with os.scandir(item.path) as listed:
            inside = _less_cache(item, list(listed))
    except OSError:
        yield f"{name}/"
        return
    for each in inside:
        yield from _worth_keeping(each, f"{name}/{each.name}")


def _less_cache(folder: os.DirEntry[str], inside: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    """A name alone makes no cache: what its tool would not have put there is somebody's work."""
    names = {item.name for item in inside}
    if folder.name == "__pycache__":
        return [item for item in inside if ".pyc" not in item.name]
    if folder.name == "node_modules":
        return [item for item in inside if not _is_installed(item)]
    if "pyvenv.cfg" in names:
        return [item for item in inside if item.name not in _IN_A_VIRTUALENV]
    if "CACHEDIR.TAG" in names and Path(folder.path, "CACHEDIR.TAG").read_bytes().startswith(_TAG):
        return []
    return inside


def _is_installed(item: os.DirEntry[str]) -> bool:
    if item.is_dir(follow_symlinks=False):
        if item.name.startswith("@"):  # A scope, which holds packages.
            with os.scandir(item.path) as packages:
                return all(map(_is_installed, packages))
        return not os.path.lexists(f"{item.path}/.git")
    return item.is_symlink() or item.name.startswith(_PACKAGE_MANAGERS)
