"""Doctor's group for specs: they are found, they parse, and agents could start from them."""

from collections.abc import Iterator

from git_paw.checks.findings import Finding, Scene, from_error, ok, warn
from git_paw.config import Specs
from git_paw.errors import PawError
from git_paw.session.starting.from_specs import cli_of
from git_paw.specs import catalog
from git_paw.text import count


def check(scene: Scene) -> Iterator[Finding]:
    if scene.repo is None:
        return
    configured = scene.config.specs != Specs()
    try:
        found = catalog.find(scene.repo, scene.config)
    except PawError as error:
        if isinstance(error, catalog.NoSpecs) and not configured:
            yield ok("specs", "none, and none are needed")
        else:  # Without [specs], the folder may be meant for something else.
            yield from_error("specs", error, "fail" if configured else "warn")
        return
    yield ok("specs", f"{count(len(found.specs), 'pending spec')} in {found.place}")
    for doubt in found.shelf.doubts:
        yield warn("format", doubt, "Correct that file.")
    for spec in found.specs:
        try:
            cli_of(spec, scene.config)
        except PawError as error:
            yield from_error("paw_cli", error, "warn")
    if files := found.uncommitted(found.specs):
        remedy = "Commit them, so that the agents' worktrees have them."
        yield warn("uncommitted", ", ".join(files), remedy)
