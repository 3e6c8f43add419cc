import pytest

from git_paw.git.landed import landed
from git_paw.git.repo import discover


def text(**changed):
    return "".join(f"{changed.get(f'l{n}', f'line {n}')}\n" for n in range(30))


@pytest.fixture
def project(project):
    """`work` has two commits; main has meanwhile changed the far end of one of its files."""
    project.commit({"f": text()})
    project.git("switch", "-qc", "work")
    project.commit({"f": text(l1="work")})
    project.commit({"new": "if x:\n    y\n"})
    project.git("switch", "-q", "main")
    project.commit({"f": text(l28="main")})
    return project


def has_landed(project):
    return landed(discover(project.root), ["work", "gone"], ["refs/heads/main"]) == {"work"}


def squash(project, amended=None):
    project.git("merge", "--squash", "work")
    project.commit(amended or {"README.md": "also\n"})


@pytest.mark.parametrize("edited_later", [False, True])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_every_way_of_landing_is_seen(project, how, edited_later):
    assert not has_landed(project)
    if how == "squash":
        squash(project)
    else:
        project.git(*(["merge", "work"] if how == "merge" else ["cherry-pick", "main..work"]))
    for number in range(12 * edited_later):
        project.commit({"f": text(l1=f"later {number}", l28="main")})
    assert has_landed(project)


def test_a_commit_after_the_squash_has_not_landed(project):
    squash(project)
    project.git("switch", "-q", "work")
    project.commit({"f": text(l1="work", l15="more")})
    assert not has_landed(project)


def test_a_part_is_not_the_whole(project):
    project.git("cherry-pick", "work")
    assert not has_landed(project)


def test_white_space_counts(project):
    squash(project, {"new": "if x:\ny\n"})
    assert not has_landed(project)


def test_a_mode_counts(project):
    squash(project)
    project.git("switch", "-q", "work")
    (project.root / "new").chmod(0o755)
    project.git("commit", "-qam", "Mode")
    assert not has_landed(project)


def test_a_reverted_squash_has_not_landed(project):
    squash(project)
    project.git("revert", "--no-edit", "HEAD")
    assert not has_landed(project)


def test_nor_has_one_whose_lines_were_put_back(project):
    squash(project)
    project.commit({"f": text(l28="main")})
    assert not has_landed(project)


def test_commits_that_cancel_out_have_not_landed(project):
    project.git("switch", "-q", "work")
    project.git("revert", "--no-edit", "main..work")
    assert not has_landed(project)


def test_a_merge_driver_that_drops_the_branch_does_not_fool_it(project):
    project.git("config", "merge.ours.driver", "true")
    project.commit({".gitattributes": "* merge=ours\n", "new": "other\n"})
    assert not has_landed(project)
