"""Predicted conflicts equal those of a real `git merge`."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from git_paw.git.repo import discover
from git_paw.git.sandbox import sandbox
from git_paw.landing.conflicts import Predictor
from git_paw.session.state.record import Agent
from tests.support.project import Project

# Raise it for a longer search.
EXAMPLES = int(os.environ.get("PYTEST_PREDICTION_EXAMPLES", 40))

FILES = {
    **{name: "".join(f"{name} {n}\n" for n in range(12)) for name in ("a", "d/b", "d/c")},
    "image": b"\0" + bytes(range(256)),
}
old = st.sampled_from([*FILES, "d"])
new = st.sampled_from(["n", "d/n", "n/inner", "e", "e/b"])
text = st.sampled_from(["x", "y"])
steps = st.lists(
    st.one_of(
        st.tuples(st.just("edit"), old | new, st.sampled_from([0, 1, 11]), text),
        st.tuples(st.just("add"), new | old, st.sampled_from(["x", "y", "\0x"])),
        st.tuples(st.just("rename"), old, new),
        st.tuples(st.just("delete"), old),
        st.tuples(st.just("chmod"), old),
        st.tuples(st.just("link"), old | new, text),
        st.tuples(st.sampled_from(["stage", "commit"])),
    ),
    min_size=1,
    max_size=5,
)


def clear(path):
    """Make room for a file at `path`."""
    for parent in reversed(path.parents[:2]):
        if parent.is_symlink() or parent.is_file():
            parent.unlink()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.parent.mkdir(exist_ok=True)


def perform(project, root, kind, name="", *details):
    path = root / name
    is_file = path.is_file() and not path.is_symlink()
    if kind == "edit" and is_file:
        content = path.read_bytes().split(b"\n")
        content[details[0] % len(content)] += details[1].encode()
        path.write_bytes(b"\n".join(content))
    elif kind in ("add", "link", "delete"):
        clear(path)
        if kind != "delete":
            (path.write_text if kind == "add" else path.symlink_to)(details[0])
    elif kind == "rename" and path.exists():
        path.rename(root / "moving")
        clear(root / details[0])
        (root / "moving").rename(root / details[0])
    elif kind == "chmod" and is_file:
        path.chmod(0o755)
    elif kind in ("stage", "commit"):
        project.git("add", "-A", cwd=root)
        if kind == "commit":
            project.git("commit", "--allow-empty", "-m", "Work", cwd=root)


def really_merged(project, root, other):
    """Whether `git merge` fails, and the files that it leaves unmerged."""
    said = project.git("merge", "--no-commit", "--no-ff", other, cwd=root, code=None)
    failed = "Automatic merge failed" in said
    listed = project.git("ls-files", "-u", cwd=root).splitlines()
    project.git("reset", "--hard", cwd=root)
    project.git("clean", "-fd", cwd=root)
    return failed, sorted({re.sub("~.*", "", line.split("\t")[1]) for line in listed})


@settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
@given(steps, steps, st.booleans())
@example([("rename", "a", "n")], [("edit", "a", 0, "x")], False)
@example([("rename", "a", "n")], [("rename", "a", "e")], False)
@example([("rename", "d", "e")], [("add", "d/n", "x")], True)
@example([("delete", "a")], [("edit", "a", 0, "x")], False)
@example([("edit", "image", 0, "x")], [("edit", "image", 1, "y")], False)
@example([("add", "n", "x")], [("add", "n/inner", "x")], False)
@example([("rename", "d/b", "n/inner"), ("rename", "d/c", "e/b")], [("add", "d/n", "x")], False)
def test_predicted_conflicts_equal_real_ones(tmp_path, ours, theirs, they_are_the_base):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    project = Project.create(folder / "app")
    base = project.commit(FILES)
    work = {"one": ours, "main": theirs} if they_are_the_base else {"one": ours, "two": theirs}
    agents = []
    for name, todo in work.items():
        root = project.root if name == "main" else folder / name
        if name != "main":
            project.git("worktree", "add", root)
            origin = {"base_commit": base, "base_ref": "refs/heads/main", "made_at": base}
            agents.append(
                Agent(id=name, key=name, branch=name, path=str(root), cli="", port=0, **origin)
            )
        for step in [*todo, *[("commit",)] * (name == "main")]:
            perform(project, root, *step)

    repo = discover(project.root)
    with sandbox(repo) as box:
        found = Predictor(repo, box).predict(agents)

    for agent in agents:
        perform(project, agent.worktree, "commit")
    failed, files = really_merged(project, root, "one")
    assert not found.unchecked
    assert len(found.conflicts) == failed
    if files:  # A folder that was split in two fails the merge and leaves no file unmerged.
        assert found.conflicts[0].files == files
    shutil.rmtree(folder)
