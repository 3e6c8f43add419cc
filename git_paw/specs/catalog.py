"""Finding a checkout's pending specs, in whichever format it uses, and choosing among them."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from git_paw.config import Config, SpecFormat
from git_paw.errors import PawError
from git_paw.files import exists
from git_paw.git.changes import changes
from git_paw.git.repo import Repo
from git_paw.specs import markdown, openspec, speckit, superpowers
from git_paw.specs.spec import Shelf, Spec
from git_paw.text import listing


class Format(NamedTuple):
    scan: Callable[[Shelf], Iterator[Spec]]
    folders: list[str]  # The first that exists is read.


FORMATS: dict[SpecFormat, Format] = {
    "markdown": Format(markdown.scan, ["specs"]),
    "openspec": Format(openspec.scan, ["openspec/changes"]),
    "speckit": Format(speckit.scan, [".specify/specs", "specs"]),
    "superpowers": Format(superpowers.scan, ["docs/superpowers/plans"]),
}


class NoSpecs(PawError):
    """There is no folder to read them from."""


class Catalog(NamedTuple):
    format: SpecFormat
    shelf: Shelf
    specs: list[Spec]

    @property
    def place(self) -> str:
        return f"{self.shelf.name(self.shelf.folder)} ({self.format})"

    def called(self, name: str) -> list[Spec]:
        """By id, branch or path, or all of a Spec Kit feature by its name."""
        return [spec for spec in self.specs if name == spec.id] or [
            spec
            for spec in self.specs
            if name.rstrip("/") in (spec.branch, spec.group, f"{spec.id}.md")
            or Path(os.path.realpath(name)) in (spec.files[0], spec.files[0].parent)
        ]

    def select(self, names: list[str]) -> list[Spec]:
        chosen: dict[str, Spec] = {}
        for name in names:
            if not (found := self.called(name)):
                raise _not_pending(f"{self.place} has", name, self.specs)
            chosen |= {spec.id: spec for spec in found}
        return list(chosen.values())

    def uncommitted(self, specs: list[Spec]) -> list[str]:
        """Their files that a new worktree would lack, or have in an older version."""
        if not specs or not exists(self.shelf.checkout / ".git"):
            return []
        dirty = {self.shelf.checkout / name for name in changes(self.shelf.checkout).dirty}
        files = dict.fromkeys(path for spec in specs for path in spec.files)
        return [self.shelf.name(path) for path in files if dirty & {path, *path.parents}]


def find(
    repo: Repo, config: Config, asked: SpecFormat | None = None, names: Sequence[str] = ()
) -> Catalog:
    """The specs of the checkout where the user stands, since new branches start from it too.

    Where several formats have some, the `names` that are wanted may settle it.
    """
    checkout = next(
        (path for path in (repo.here, *repo.here.parents) if exists(path / ".git")), repo.root
    )
    named = asked or config.specs.type
    own = config.specs.dir if config.specs.type in (None, named) else None
    found, tried = [], []
    for name in [named] if named else FORMATS:
        places = [os.path.expanduser(own)] if own else FORMATS[name].folders
        tried += places
        folders = [Path(os.path.normpath(checkout / place)) for place in places]
        if folder := next(filter(Path.is_dir, folders), None):
            shelf = Shelf(checkout, folder, config.branch_prefix, [])
            found.append(Catalog(name, shelf, list(FORMATS[name].scan(shelf))))
    if not found:
        raise NoSpecs(
            "there is no folder of specs",
            f"Make one of these, or name yours with [specs] dir:\n{listing(sorted(set(tried)))}",
        )
    filled = [catalog for catalog in found if catalog.specs]
    if len(filled) > 1 and names:
        for wanted in names:
            if not any(each.called(wanted) for each in filled):
                raise _not_pending("there is", wanted, [*each.specs for each in filled])
        filled = [each for each in filled if any(map(each.called, names))]
    if len(filled) > 1:
        raise PawError(
            "specs are pending in several formats:\n" + listing([each.place for each in filled]),
            "Choose one with --specs-format, or with [specs] type.",
        )
    catalog = (filled or found)[0]
    _check_branches(catalog)
    return catalog


def _not_pending(where: str, name: str, specs: list[Spec]) -> PawError:
    pending = listing([spec.id for spec in specs], 20)
    return PawError(
        f"{where} no pending spec {name!r}",
        f"These are pending:\n{pending}" if pending else "None is pending there.",
    )


def _check_branches(catalog: Catalog) -> None:
    first: dict[str, Spec] = {}
    for spec in catalog.specs:
        if (other := first.setdefault(spec.branch, spec)) is not spec:
            files = dict.fromkeys(catalog.shelf.name(each.files[0]) for each in (other, spec))
            raise PawError(
                f"two specs would share the branch {spec.branch}:\n{listing(list(files))}",
                "Give one of them another name.",
            )
