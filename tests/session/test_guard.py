"""Nothing is deleted or changed but what git-paw made."""

import os
import shutil

import psutil
import pytest

from git_paw.agents.reaping import alive
from tests.support.processes import until
from tests.support.project import Project, program, run, tmux


def swap(project, a, b):
    spare = a.rename(a.with_name("spare"))
    b.rename(a)
    spare.rename(b)


def replace_by_a_clone(project, a, b):
    shutil.rmtree(a)
    project.git("clone", "-q", project.root, a)


def link_to_the_main_checkout(project, a, b):
    shutil.rmtree(a)
    a.symlink_to(project.root)


def replace_by_the_users_own(project, a, b):
    project.git("worktree", "remove", a)
    project.git("worktree", "add", a, "a")


def lose_the_git_file(project, a, b):
    (a / ".git").unlink()


def lock(project, a, b):
    project.git("worktree", "lock", a)


def nest_another(project, a, b):
    project.git("worktree", "add", "-q", a / "node_modules/mine")


@pytest.mark.parametrize(
    "mishap",
    [
        *(swap, replace_by_a_clone, link_to_the_main_checkout, replace_by_the_users_own),
        *(lose_the_git_file, lock, nest_another),
    ],
)
def test_a_folder_that_is_not_plainly_ours_stays(project, mishap):
    project.configure('worktree_placement = "child"')
    project.start("a", "b")
    a, b = project.worktree("a"), project.worktree("b")
    mishap(project, a, b)
    assert "--keep-worktree" in project.paw("remove", "a", "--force", code=1).stderr
    project.paw("purge", "--force")
    assert (a / "README.md").exists() and (project.root / "README.md").exists()
    assert "a" in project.branches()


def test_the_main_checkout_may_take_an_agents_branch(project):
    project.start("a")
    project.git("checkout", "-q", "--detach", cwd=project.worktree("a"))
    project.git("checkout", "-q", "a")
    project.paw("purge", "--force")
    assert project.git("status", "-sb") == "## a"
    assert project.git("rev-parse", "a") == project.git("rev-parse", "main")


def test_an_absent_worktree_and_the_stash_are_left_alone(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "usb")
    (tmp_path / "usb").rename(tmp_path / "unplugged")
    project.write({"README.md": "stashed"})
    project.git("stash", "-q")
    stash = project.git("stash", "list", "--format=%H")
    project.start("a", "b")
    project.write({"README.md": "edited"}, project.worktree("a"))
    for command in ("remove a --force", "restore a", "stop", "start", "purge --force"):
        project.paw(*command.split())
    project.paw("restore", "--empty")
    (tmp_path / "unplugged").rename(tmp_path / "usb")
    assert project.git("status", "-sb", cwd=tmp_path / "usb") == "## usb"
    assert project.git("stash", "list", "--format=%H") == stash


def test_our_worktree_on_an_absent_drive_stays_registered(project, tmp_path):
    project.start("a")
    (tmp_path / "usb").mkdir()
    project.git("worktree", "move", project.worktree("a"), tmp_path / "usb/a")
    project.paw("stop")
    (tmp_path / "usb").rename(tmp_path / "unplugged")
    assert "out of reach" in project.paw("purge", "--force").stdout
    (tmp_path / "unplugged").rename(tmp_path / "usb")
    assert project.git("status", "-sb", cwd=tmp_path / "usb/a") == "## a"


def test_a_branch_that_the_user_makes_at_the_same_moment_is_not_undone(project):
    program("git", '[ "$1" = update-ref ] && "$REAL" branch a; exec "$REAL" "$@"')
    project.paw("start", "--branches", "a", "--cli", "cat", code=1)
    assert project.branches() == ["a", "main"]


def test_the_trash_is_private_and_never_pushed(project, tmp_path):
    project.start("a")
    path = project.worktree("a")
    project.git("checkout", "-q", "--detach", cwd=path)
    commit = project.commit({"secret": "key"}, path)
    project.paw("remove", "a", "--force")
    assert (project.root / ".git/git-paw/trash").stat().st_mode & 0o077 == 0
    project.git("init", "-q", "--bare", tmp_path / "mirror")
    project.git("push", "-q", "--mirror", tmp_path / "mirror")
    project.git("cat-file", "-e", commit, cwd=tmp_path / "mirror", code=1)


@pytest.mark.parametrize("work", ["git commit -q --allow-empty -m More", "echo more >> new"])
def test_an_entry_in_which_somebody_went_on_working_does_not_expire(project, work):
    project.configure("[worktree]\ntrash_days = 0")
    project.start("a")
    project.write({"new": "x"}, project.worktree("a"))
    project.paw("remove", "a", "--force")
    (files,) = project.root.glob(".git/git-paw/trash/*/files")
    run("sh", "-c", work, cwd=files)
    (entry,) = project.json("restore")["trash"]
    assert round((entry["expires_at"] - entry["removed_at"]) / 86400) == 14


def test_what_is_mounted_in_a_worktree_is_never_deleted(project, mounting):
    project.write({".git/info/exclude": "data", "data/set": "precious"})
    script = """git paw start --branches a,b --cli cat
        mkdir ../app-a/data; mount --bind data ../app-a/data
        git paw remove a --force 2>&1 || echo refused
        touch ../app-b/new; git paw purge --force
        cd .git/git-paw/trash/b-*/files; mkdir data; mount --bind "$OLDPWD/data" data; cd -
        git paw restore --empty
        while [ "$(ls .git/git-paw/rubbish | wc -l)" -gt 1 ]; do sleep 0.05; done
        ls ../app-a/data .git/git-paw/rubbish/*/files/data
    """
    said = mounting(script, cwd=project.root)
    assert "holds a mount point" in said and "refused" in said and said.count("\nset\n") == 2
    assert (project.root / "data/set").read_text() == "precious"


def test_what_an_agent_writes_as_it_ends_is_kept(project):
    program(
        "agent", "trap 'echo last > words; exit' TERM HUP; touch .env; while :; do sleep 1; done"
    )
    project.start("a", cli="agent")
    until((project.worktree("a") / ".env").exists)
    assert "words" in project.json("remove", "a")["trashed"]


def test_gits_repository_variables_reach_no_child(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "mine")
    program("agent", "git init -q ../throwaway; env > ../seen; exec cat")
    alias = "alias.go=!git-paw start --branches a --cli agent"
    project.git("-c", alias, "go", cwd=tmp_path / "mine")
    seen = until(lambda: (tmp_path / "seen").exists() and (tmp_path / "seen").read_text())
    assert "GIT_DIR=" not in seen and "GIT_CONFIG_PARAMETERS=" not in seen
    assert "GIT_DIR=" not in tmux("show-environment", "-g")
    assert project.git("config", "core.bare") == "false"
    assert project.git("status", "-sb", cwd=tmp_path / "mine") == "## mine"


def test_from_inside_another_tmux_only_our_session_ends(project):
    project.start("a")
    other = ("-L", "other")
    address = "#{socket_path},#{pid},0"
    inside = tmux(*other, "new-session", "-dP", "-F", address, "-s", "paw-app", "cat")
    project.paw("purge", "--force", env={"TMUX": inside, "TMUX_PANE": "%0"})
    assert tmux(*other, "list-panes", "-aF", "#{pane_id} #{pane_dead}") == "%0 0"
    until(lambda: run("tmux", "list-sessions", code=None).returncode)


@pytest.mark.parametrize("command", ["remove a", "stop", "purge --force", "start"])
def test_after_a_restart_our_name_and_ids_belong_to_a_stranger(project, command):
    project.start("a")
    server = psutil.Process(int(tmux("display-message", "-p", "#{pid}")))
    tmux("kill-server")
    until(lambda: not alive(server))
    look = "#{session_name} #{pane_id} #{pane_pid} #{pane_dead} #{window_panes}"
    stranger = tmux("new-session", "-dP", "-F", look, "-s", "paw-app", "cat")
    project.paw(*command.split())
    assert stranger in tmux("list-panes", "-aF", look).split("\n")


def test_two_repositories_with_one_name(tmp_path):
    first, second = (Project.create(tmp_path / parent / "api") for parent in "ab")
    first.start("x")
    second.start("y")
    assert [each.status()["session"] for each in (first, second)] == ["paw-api", "paw-api-2"]
    assert len(list(tmp_path.glob("home/.local/share/git-paw/sessions/*.json"))) == 2
    first.paw("purge", "--force")
    second.wait_for_state("y", "running")
    assert [agent["agent_id"] for agent in second.broker()["agents"]] == ["y"]


def test_the_users_tmux_options_and_keys_stay(project):
    tmux("new-session", "-d", "-s", "mine", "cat")
    looks = ["show -g", "show -gw", "show -s", "show-hooks -g", "list-keys", "show -t mine"]
    before = [tmux(*look.split()) for look in looks]
    project.start("a", "b")
    assert [tmux(*look.split()) for look in looks] == before


def test_a_pane_moved_into_the_users_window_goes_alone(project):
    mine = tmux("new-session", "-dP", "-F", "#{pane_id}", "-s", "mine", "cat")
    project.start("a", "b")
    tmux("join-pane", "-d", "-s", project.agent("a")["pane_id"], "-t", mine)
    project.paw("stop")
    assert tmux("list-panes", "-aF", "#{pane_id}") == mine


def test_looking_never_writes_an_index(project):
    project.start("a")
    path = project.worktree("a")
    project.paw("stop")
    index = project.root / ".git/worktrees/app-a/index"
    os.utime(path / "README.md", (1, 1))  # A plain `git status` would now refresh the index.
    project.write({"new": "x"}, path)
    before = index.read_bytes()
    for command in ("status", "purge", "remove a", "doctor"):
        project.paw(*command.split(), code=None)
    assert index.read_bytes() == before
