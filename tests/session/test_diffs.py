import os

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def tree(project):
    project.commit({"old.txt": "one\ntwo\nthree\n", "gone.txt": "bye\n"})
    project.start("feat/a")
    return project.worktree("feat/a")


def files_under(folder):
    skipped = folder / "git-paw"
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and skipped not in path.parents
    }


def test_path_prints_the_worktree(project, tree):
    assert project.paw("path", "feat-a").stdout == f"{tree}\n"
    assert project.json("path", "feat/a")["worktree_path"] == str(tree)
    assert "feat/a" in project.paw("path", "other", code=1).stderr


def test_a_piped_diff_applies_whatever_the_files_and_the_config(project, tree, tmp_path):
    for setting in (
        "diff.noprefix=true",
        "diff.external=false",
        "color.ui=always",
        "diff.context=0",
    ):
        project.git("config", *setting.split("="))
    project.commit({"committed.txt": "c\n"}, cwd=tree)
    new = {"é x/new.txt": b"a\r\n\x1b[2J\xff", "image.bin": b"\0\1\2", "empty": b""}
    project.write({**new, "README.md": "hello\nmore\n", ".env": "secret"}, cwd=tree)
    (tree / "gone.txt").unlink()
    (tree / "old.txt").rename(tree / "moved.txt")
    project.git("init", "-q", "nested", cwd=tree)
    base = project.git("rev-parse", "HEAD")
    project.commit({"later.txt": "not the agent's\n"})

    patch = tmp_path / "work.patch"
    project.git("-c", f"alias.save=!git-paw diff feat/a >{patch}", "save")
    project.git("checkout", "-q", base)
    project.git("apply", patch)

    for name in (*new, "README.md", "committed.txt", "moved.txt"):
        assert (project.root / name).read_bytes() == (tree / name).read_bytes()
    assert not any((project.root / name).exists() for name in ("gone.txt", "old.txt", ".env"))


def test_stat_counts_files_and_lines(project, tree):
    assert project.paw("diff", "feat/a", "--stat").stdout == "No changes\n"
    project.write({"new.txt": "1\n2\n", "README.md": "", "image.bin": b"\0"}, cwd=tree)
    (tree / "old.txt").rename(tree / "moved.txt")
    assert project.paw("diff", "feat/a", "--stat").stdout.splitlines() == [
        "+0      -1  README.md",
        "binary      image.bin",
        "+0      -0  old.txt => moved.txt",
        "+2      -0  new.txt",
        "4 files changed, 2 insertions, 1 deletion",
    ]
    document = project.json("diff", "feat/a")
    assert (document["insertions"], document["deletions"], len(document["files"])) == (2, 1, 4)
    assert "+++ b/new.txt" in document["patch"]


def test_it_writes_nothing_into_the_repository(project, tree):
    project.paw("stop")  # The daemon settles new indexes.
    project.git("config", "core.splitIndex", "true")
    project.write({".git/hooks/post-index-change": f"#!/bin/sh\ntouch {project.root}/.git/ran\n"})
    os.chmod(project.root / ".git/hooks/post-index-change", 0o755)
    project.write({"new.txt": "new\n", "README.md": "edited\n"}, cwd=tree)
    before = files_under(project.root / ".git")
    assert "+edited" in project.paw("diff", "feat/a").stdout
    assert files_under(project.root / ".git") == before


def test_a_terminal_gets_no_escape_sequence_from_a_file(project, tree):
    project.write({"trick.txt": "before\x1b[2K\rafter\n"}, cwd=tree)
    screen = Terminal("git-paw", "diff", "feat/a", cwd=project.root).expect("[exit 0]")
    assert "+before\ufffd[2K\ufffdafter" in screen
