import pytest

from tests.support.processes import marked, until
from tests.support.project import tmux


def test_a_clean_agent_leaves_nothing(project):
    project.start("a", "b")
    path, other = project.worktree("a"), project.agent("b")["pane_id"]
    project.write({"node_modules/x/index.js": "cache"}, path)
    project.paw("remove", "a")
    assert not path.exists()
    assert project.branches() == ["b", "main"]
    assert tmux("list-panes", "-a", "-F", "#{pane_id}") == other
    assert [agent["agent_id"] for agent in project.broker()["agents"]] == ["b"]
    assert project.json("restore") == {"trash": []}
    until(lambda: not list((project.root / ".git/git-paw/rubbish").iterdir()))


def test_uncommitted_work_is_refused_and_listed(project):
    project.start("a")
    project.write({"README.md": "edited", "new.txt": "new"}, project.worktree("a"))
    said = project.paw("remove", "a", code=1).stderr
    assert "README.md" in said and "new.txt" in said and "--force" in said
    project.wait_for_state("a", "running")


@pytest.mark.parametrize("command", [["remove", "a", "--force"], ["purge", "--force"]])
def test_unmerged_and_foreign_branches_are_kept(project, command):
    project.git("branch", "mine")
    project.start("a", "mine")
    commit = project.commit({"work": "done"}, project.worktree("a"))
    assert "unmerged" in project.paw(*command).stdout
    project.paw("purge", "--force")
    assert project.git("rev-parse", "a") == commit
    assert project.branches() == ["a", "main", "mine"]


def test_a_renamed_branch_is_not_called_kept(project):
    project.start("a")
    project.git("branch", "-m", "a", "better")
    said = project.paw("remove", "a").stdout
    assert "renamed" in said and "kept" not in said
    assert project.branches() == ["better", "main"]


def test_a_kept_worktree_can_be_given_an_agent_again(project):
    project.start("a", "b")
    path = project.worktree("a")
    project.write({"new.txt": "new"}, path)
    project.paw("remove", "a", "--keep-worktree")
    project.paw("add", "a")
    assert project.worktree("a") == path
    assert (path / "new.txt").read_text() == "new"


def test_removing_the_last_agent_stops_the_session_and_add_brings_it_back(project):
    project.start("a")
    project.paw("remove", "a")
    assert project.status()["status"] == "stopped"
    until(lambda: not marked())
    project.paw("add", "b")
    project.wait_for_state("b", "running")


def test_an_unknown_agent_is_answered_with_the_known_ones(project):
    project.start("feat/a")
    assert "feat/a" in project.paw("remove", "feat/b", code=1).stderr


def test_typed_in_the_pane_that_it_closes(project):
    project.start("a", "b", cli="sh")
    agent = project.wait_for_state("a", "running")
    tmux("send-keys", "-t", agent["pane_id"], "git paw remove a", "Enter")
    until(lambda: agent["pane_id"] not in tmux("list-panes", "-aF", "#{pane_id}").split())
    assert project.branches() == ["b", "main"]
    assert [each["branch"] for each in project.discovery()["agents"]] == ["b"]
