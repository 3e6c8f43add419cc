"""Superpowers: each plan that has a task with an open step."""

from collections.abc import Iterator

from git_paw.specs.outline import sections
from git_paw.specs.spec import Shelf, Spec, slug


def scan(shelf: Shelf) -> Iterator[Spec]:
    for path in shelf.documents():
        tasks = sections(shelf.read(path), 3, r"Task\s+\d")
        if any(box.open for task in tasks for box in task.boxes):
            yield Spec(path.stem, f"plan/{slug(path.stem)}", shelf.quote(path), [path])
