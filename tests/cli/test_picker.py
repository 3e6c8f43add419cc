import pytest

from git_paw.cli.picker import matches
from tests.support.project import program
from tests.support.terminal import Terminal


@pytest.fixture
def terminal(project):
    for name in ("one", "two"):
        program(name, "exec cat")
    project.configure("[clis.one]\n[clis.two]\n")
    project.git("remote", "add", "origin", "../upstream")
    head = project.git("rev-parse", "HEAD")
    refs = [f"heads/old/{n}" for n in range(5000)] + ["heads/feat/login", "remotes/origin/theirs"]
    packed = "".join(f"{head} refs/{ref}\n" for ref in sorted(refs))
    project.write({".git/packed-refs": packed})
    terminal = Terminal("git-paw", "--detach", cwd=project.root)
    terminal.expect("1-10 of 5002")
    return terminal


def agents(project):
    return {agent["branch"]: agent["cli"] for agent in project.status()["worktrees"]}


def test_the_exact_name_comes_first_then_the_tightest():
    names = ["fix/a-pin", "feat/api-v2", "other", "feat/api", "api"]
    assert matches("api", names) == ["api", "feat/api", "feat/api-v2", "fix/a-pin"]
    assert matches("", names) == names


def test_old_and_new_branches_with_one_cli(project, terminal):
    terminal.type("flgn\ttheirs\told/4, feat/log,")
    terminal.expect("Chosen: feat/login, theirs, old/4, feat/log")
    terminal.press("Enter")
    terminal.expect("CLI for the agents")
    terminal.press("two", "Enter")
    terminal.expect("[exit 0]")
    assert agents(project) == dict.fromkeys(["feat/login", "theirs", "old/4", "feat/log"], "two")


def test_a_cli_for_each(project, terminal):
    terminal.press("x/a", "Tab", "x/b", "Enter")
    for question, answer in (("the agents", "each"), ("x/a", "two"), ("x/b", "one")):
        terminal.expect(f"CLI for {question}")
        terminal.press(answer, "Enter")
    terminal.expect("[exit 0]")
    assert agents(project) == {"x/a": "two", "x/b": "one"}


@pytest.mark.parametrize(("key", "code"), [("Escape", 1), ("C-c", 130)])
def test_a_name_that_cannot_be_had_is_explained_and_cancelling_changes_nothing(
    project, terminal, key, code
):
    terminal.press("main", "Enter")
    terminal.expect("main is checked out")
    terminal.type("..")
    terminal.expect("not a valid branch name")
    terminal.press(key)
    terminal.expect(f"[exit {code}]")
    assert project.status() == {"session": None}
