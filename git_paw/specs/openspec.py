"""OpenSpec: each change that is not archived."""

from collections.abc import Iterator

from git_paw.specs.spec import Shelf, Spec, slug


def scan(shelf: Shelf) -> Iterator[Spec]:
    for tasks in shelf.task_lists():
        change = tasks.parent
        files = [tasks, *sorted(change.glob("specs/**/spec.md"))]
        if change.name == "archive":
            continue
        if not shelf.read(tasks).strip():
            shelf.doubts.append(f"{shelf.name(tasks)} is left out: it is empty")
        else:
            prompt = "\n\n".join(map(shelf.quote, files))
            yield Spec(change.name, shelf.prefix + slug(change.name), prompt, files)
