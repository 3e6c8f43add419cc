"""Spec Kit: of each feature's first unfinished phase, each `[P]` task, and the rest as one."""

import re
from collections.abc import Iterator
from pathlib import Path

from git_paw.files import is_file
from git_paw.specs.outline import Box, Section, sections
from git_paw.specs.spec import Shelf, Spec, slug

_PHASE = r"Phase\s+(\d+(?:\.\d+)*[a-z]?|[A-Z])\b"
_ID = r"T\d+[a-z]?\b"
# Among the tags that lead a task. Further on, it is only being talked about.
_PARALLEL = re.compile(rf"(?:{_ID}|\[[^\]]*\]|[\s*_`:.])*?\[P\]", re.I)


def scan(shelf: Shelf) -> Iterator[Spec]:
    for tasks in shelf.task_lists():
        for phase in sections(shelf.read(tasks), 2, _PHASE):
            if any(box.open for box in phase.boxes):
                yield from _split(shelf, tasks, phase)
                break


def _split(shelf: Shelf, tasks: Path, phase: Section) -> Iterator[Spec]:
    feature, number = tasks.parent.name, re.findall(_PHASE, phase.title, re.I)[0]
    context = [path for name in ("spec.md", "plan.md") if is_file(path := tasks.with_name(name))]
    quoted = [shelf.quote(path) for path in context]

    def spec(kind: str, name: str, boxes: list[Box]) -> Spec:
        heading = (
            f"Your part of {shelf.name(tasks)}, from {phase.title}. Other agents do the rest. "
            "Tick each task there when it is done."
        )
        todo = "\n".join("\n".join(box.lines).rstrip() for box in boxes)
        prompt = "\n\n".join([*quoted, heading, todo])
        spec_id = f"{feature}-{name}"
        return Spec(spec_id, f"{kind}/{slug(spec_id)}", prompt, [tasks, *context], group=feature)

    rest = []
    for position, box in enumerate(phase.boxes, 1):
        if box.open and _PARALLEL.match(box.title):
            given = re.match(rf"(?:\[P\]|\W)*({_ID})", box.title)
            yield spec("task", given[1] if given else f"{number}.{position}", [box])
        elif box.open:
            rest.append(box)
    if rest:
        yield spec("phase", f"phase-{number}", rest)
