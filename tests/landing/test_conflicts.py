import shutil

import pytest

from git_paw.git import snapshot
from git_paw.git.repo import discover
from git_paw.landing import conflicts
from tests.support.landing import contents, lines
from tests.support.project import Project, program


@pytest.fixture
def pair(project):
    project.commit({"f": lines(), "dir/g": lines(l0="g")})
    project.start("a", "b")
    return project.worktree("a"), project.worktree("b")


def predicted(project):
    found = conflicts.conflicts(discover(project.root))
    assert not found.unchecked
    return {" ".join(each.branches): each.files for each in found.conflicts}


def test_edits_far_apart_are_no_conflict_and_those_of_one_line_are(project, pair):
    a, b = pair
    project.commit({"f": lines(l1="a")}, a)
    project.write({"f": lines(l28="b")}, b)
    assert project.paw("conflicts").stdout == "No conflicts\n"
    project.write({"f": lines(l1="b"), "new\n\x1b[2J": "b"}, b)
    project.write({"new\n\x1b[2J": "a"}, a)
    (found,) = project.json("conflicts", code=1)["conflicts"]
    assert (found["branches"], found["files"]) == (["a", "b"], ["f", "new\n\x1b[2J"])
    shown = project.paw("conflicts", code=1).stdout
    assert shown.startswith("a conflicts with b:\n  f\n") and "\x1b" not in shown


def test_a_conflict_with_the_base_is_not_blamed_on_those_who_caught_up(project, pair):
    a, b = pair
    project.write({"f": lines(l1="a"), "dir/g": lines(l0="g", l5="a")}, a)
    project.commit({"f": lines(l1="main")})
    project.git("merge", "main", cwd=b)
    project.write({"dir/g": lines(l0="g", l25="b")}, b)
    assert predicted(project) == {"a main": ["f"]}


def test_nor_on_one_who_edits_the_same_file_far_away(project, pair):
    a, b = pair
    project.write({"f": lines(l1="a", l15="a"), "dir/new": "new"}, a)
    project.git("mv", "dir", "other")
    project.commit({"f": lines(l1="main")})
    project.git("merge", "main", cwd=b)
    with_base = {"a main": ["f", "other/new"]}
    project.write({"f": lines(l1="main", l28="b")}, b)
    assert predicted(project) == with_base
    for clash in (lines(l1="b"), lines(l1="main", l15="b")):
        project.write({"f": clash}, b)
        assert predicted(project) == with_base | {"a b": ["f"]}


def test_a_file_that_the_base_renamed_is_followed(project, pair):
    a, b = pair
    project.write({"f": lines(l1="a")}, a)
    project.git("mv", "f", "moved")
    project.git("commit", "-m", "Move")
    project.git("merge", "main", cwd=b)
    project.write({"moved": lines(l1="b")}, b)
    assert predicted(project) == {"a b": ["moved"]}


def test_a_new_file_in_a_renamed_folder(project, pair):
    a, b = pair
    (a / "dir").rename(a / "other")
    project.write({"dir/new": "new"}, b)
    assert predicted(project) == {"a b": ["other/new"]}


def test_a_squashed_agent_conflicts_with_nobody(project, pair):
    project.commit({"f": lines(l1="a")}, pair[0])
    project.paw("merge", "--squash", "a")
    project.commit({"f": lines(l1="later")})
    assert predicted(project) == {}


def test_merge_attributes_count(project, pair):
    project.commit({".gitattributes": "f merge=union\n"})
    for path in pair:
        project.write({"f": lines(l1=path.name)}, path)
    assert predicted(project) == {}


def test_agents_with_nothing_in_common_are_not_merged(project, pair, tmp_path):
    for path in pair:
        project.write({f"dir/{path.name}": "new"}, path)
    program("git", f'echo "$@" >> {tmp_path}/calls; exec "$REAL" "$@"')
    assert predicted(project) == {}
    calls = (tmp_path / "calls").read_text()
    assert "status" in calls and "merge-tree" not in calls and "write-tree" not in calls


def test_history_and_settings_are_read_once_for_all_agents(project, tmp_path):
    project.commit({"f": lines()})
    project.start(*"abcde")
    project.paw("stop")
    for name in "abc":
        project.commit({name: name}, project.worktree(name))
        project.commit({"f": lines(l28=name)})
        project.git("merge", "main", cwd=project.worktree(name))
    project.git("commit", "--allow-empty", "-m", "Nothing", cwd=project.worktree("d"))
    project.git("switch", "--orphan", "alone", cwd=project.worktree("e"))
    project.commit({"e": ""}, project.worktree("e"))
    for name in "ad":
        project.write({"b": name}, project.worktree(name))
    repo = discover(project.root)
    program("git", f'echo "$@" >> {tmp_path}/calls; exec "$REAL" "$@"')
    found = conflicts.conflicts(repo)
    assert [" ".join(each.branches) for each in found.conflicts] == ["a b", "a d", "b d"]
    assert [(each.branch, "no history" in each.reason) for each in found.unchecked] == [("e", True)]
    calls = (tmp_path / "calls").read_text().split()
    assert [calls.count(name) for name in ("rev-parse", "diff-tree", "config")] == [1, 1, 1]


def test_in_a_repository_with_sha256_ids(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    project = Project.create(tmp_path / "long")
    assert len(project.commit({"f": lines()})) == 64
    project.start("a", "b")
    for name in "ab":
        project.write({"f": name}, project.worktree(name))
    assert predicted(project) == {"a b": ["f"]}


def test_nothing_is_written_into_the_repository(project, pair):
    a, b = pair
    project.paw("stop")
    marker = f"touch {project.root}/.git/written"
    for key, value in {"core.splitIndex": "true", "filter.x.clean": f"{marker}; cat"}.items():
        project.git("config", key, value)
    project.git("update-index", "--split-index", cwd=a)
    hook = project.root / ".git/hooks/post-index-change"
    shutil.copy(program("hook", marker), hook)
    for path in pair:
        project.write({".gitattributes": "*.bin filter=x\n", "big.bin": path.name}, path)
    before = [contents(path) for path in (project.root, a, b)]
    assert predicted(project) == {"a b": ["big.bin"]}
    assert [contents(path) for path in (project.root, a, b)] == before


def test_huge_files_and_floods_of_new_ones_are_capped(project, pair):
    a, b = pair
    for path in pair:
        for name, start in (("same", b""), ("differs", path.name.encode())):
            with open(path / name, "wb") as file:
                file.write(start)
                file.truncate(50 << 30)  # Sparse.
    project.write({f"flood/{n}": "" for n in range(snapshot.MAX_NEW_FILES)} | {"z": "a"}, a)
    project.write({"z": "b"}, b)
    assert predicted(project) == {"a b": ["differs", "z"]}


def test_an_agent_that_cannot_be_checked_is_named(project, pair):
    (pair[0] / ".git").unlink()
    assert [each["branch"] for each in project.json("conflicts", code=1)["unchecked"]] == ["a"]
