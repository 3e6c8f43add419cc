import os
import stat

import pytest

from tests.support.processes import until
from tests.support.project import program, tmux


def test_named_files_are_copied_with_their_modes_and_links(project, tmp_path):
    project.commit({".gitignore": ".env*\nlocal/\n*.key\n"})
    project.write({".env": "A=1", ".env.prod": "no", "web/.env": "B=2", "a.key": "k", "b.key": "k"})
    project.write({"local/run": "#!/bin/sh\n", "local/:odd\nname *": "x", "../outside": "out"})
    project.write({".worktreeinclude": "\ufeff# Secrets\r\n.env* \r\n!.env.prod\r\n\r\nlocal/"})
    project.configure('[worktree]\ncopy = ["./a.key"]\n')
    modes = {".env": 0o600, "local/run": 0o755, "local": 0o700}
    for name, mode in modes.items():
        os.chmod(project.root / name, mode)
    (project.root / "local/near").symlink_to("../.env")
    (project.root / "local/far").symlink_to("../../outside")

    project.start("a", "b")

    for tree in map(project.worktree, "ab"):
        assert (tree / "web/.env").read_text() == "B=2"
        assert (tree / "a.key").exists() and (tree / "local/:odd\nname *").exists()
        assert not (tree / ".env.prod").exists() and not (tree / "b.key").exists()
        assert {name: stat.S_IMODE((tree / name).stat().st_mode) for name in modes} == modes
        assert os.readlink(tree / "local/near") == "../.env"
        assert os.readlink(tree / "local/far") == str(tmp_path / "outside")
        assert project.git("status", "--porcelain", cwd=tree) == ""


def test_a_copy_never_replaces_a_tracked_file_or_leaves_the_worktree(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    project.git("switch", "-q", "-c", "old")
    (project.root / "conf").symlink_to(tmp_path / "elsewhere")
    project.git("add", "conf")
    project.commit({".env": "tracked"})
    project.git("switch", "-q", "main")
    project.write({".env": "mine", "conf/.env": "secret", "../secret": "secret"})
    project.configure('[worktree]\ncopy = [".env", "../secret"]\n')

    said = project.start("old").stderr

    assert (project.worktree("old") / ".env").read_text() == "tracked"
    assert list((tmp_path / "elsewhere").iterdir()) == []
    assert "conf/.env is not copied" in said and "../secret is not copied" in said


def test_a_copy_stays_ignored_on_a_branch_that_lacks_the_rule(project):
    project.git("branch", "old")
    project.commit({".gitignore": "keys*/\n", ".worktreeinclude": "keys*/\n"})
    project.write({"keys [1]/a": "secret", "keys [1]/b": "secret"})
    project.start("old")
    assert (project.worktree("old") / "keys [1]/a").exists()
    assert project.git("status", "--porcelain", cwd=project.worktree("old")) == ""


def test_a_copy_that_nothing_ignores_is_pointed_out(project):
    project.write({"my.cfg": "x", ".env": "y", ".worktreeinclude": "my.cfg\n.env\n"})
    said = project.start("a").stderr
    assert "my.cfg" in said and ".env" not in said
    assert project.git("status", "--porcelain") == "?? .worktreeinclude\n?? my.cfg"


def test_only_a_copy_that_was_changed_or_is_the_last_one_goes_to_the_trash(project):
    project.commit({".gitignore": ".env\nlocal\n", ".worktreeinclude": ".env\nlocal\n"})
    project.write({".env": "A=1", "local/db": "rows"})
    project.start("same", "edited", "grown", "linked")
    project.write({".env": "A=2"}, cwd=project.worktree("edited"))
    project.write({"local/more": ""}, cwd=project.worktree("grown"))
    trashed = [project.json("remove", name)["trashed"] for name in ("same", "edited", "grown")]
    assert trashed == [[], [".env"], ["local/"]]
    (project.root / ".env").unlink()
    (project.root / ".env").symlink_to(project.worktree("linked") / ".env")
    assert project.json("remove", "linked")["trashed"] == [".env"]


def test_a_worktree_that_is_checked_out_again_gets_its_copies(project):
    project.write({".env": "A=1", ".worktreeinclude": ".env\n"})
    project.start("a")
    tree = project.worktree("a")
    project.paw("stop")
    project.git("worktree", "remove", "--force", tree)
    project.paw("start")
    assert (tree / ".env").read_text() == "A=1"


def test_setup_runs_once_in_the_pane_after_the_copies_and_before_the_agent(project, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    os.mkfifo(gate)
    program("agent", f"echo agent >>{log}; exec cat")
    project.write({".env": "copied\n"})
    project.configure(
        f'[worktree]\ncopy = [".env"]\n'
        f'setup = ["cat {gate}", "cat .env >>{log}; echo $GIT_PAW_BRANCH >>{log}"]\n'
    )
    project.start("a", cli="agent")  # It returns while the setup still waits.
    assert not log.exists()
    gate.write_text("go")
    until(lambda: log.exists() and "agent" in log.read_text())
    project.paw("stop")
    project.paw("start")
    until(lambda: log.read_text().count("agent") == 2)
    assert log.read_text().split() == ["copied", "a", "agent", "agent"]


def test_a_failed_setup_shows_in_the_pane_and_start_tries_it_again(project, tmp_path):
    program("agent", f"touch {tmp_path}/ran; exec cat")
    project.configure('[worktree]\nsetup = ["test -e mended || { echo broken; exit 3; }"]\n')
    project.start("a", cli="agent")
    assert project.wait_for_state("a", "exited")["exit_code"] == 3
    assert "setup failed (exit 3)" in project.screen("a")
    assert not (tmp_path / "ran").exists()
    (project.worktree("a") / "mended").touch()
    project.paw("start")
    until((tmp_path / "ran").exists)


def test_a_failed_setup_is_still_in_view_in_a_smaller_terminal(project):
    if tmux("-V").startswith("tmux 3.2"):
        pytest.skip("this tmux always writes a notice on a dead pane's last row")
    project.configure('[worktree]\nsetup = ["exit 3"]\n')
    project.start("a")
    pane = project.wait_for_state("a", "exited")["pane_id"]
    until(lambda: "setup failed" in project.screen("a"))
    tmux("resize-window", "-t", pane, "-x", "80", "-y", "12")
    assert "setup failed" in tmux("capture-pane", "-p", "-t", pane)


def test_teardown_runs_after_the_agent_has_stopped_at_remove_and_purge(project, tmp_path):
    log = tmp_path / "log"
    program("agent", f"echo $$ >{tmp_path}/$GIT_PAW_AGENT_ID.pid; exec cat")
    alive = f"ps -o stat= -p $(cat {tmp_path}/$GIT_PAW_AGENT_ID.pid) | grep -v Z"
    project.configure(f"[worktree]\nteardown = ['{alive} >>{log}; basename $PWD >>{log}']\n")
    project.start("a", "b", "kept", cli="agent")
    until(lambda: len(list(tmp_path.glob("*.pid"))) == 3)
    project.paw("remove", "kept", "--keep-worktree")
    project.paw("remove", "a")
    project.paw("purge", "--force")
    assert log.read_text().split() == ["app-a", "app-b"]


def test_a_failing_or_hanging_teardown_loses_nothing_and_removal_goes_on(project):
    project.configure(
        "[worktree]\nteardown_seconds = 5\n"
        'teardown = ["echo data >dump.sql; echo no such container; exit 4", "sleep 1000"]\n'
    )
    project.start("a", "b")
    tree = project.worktree("a")
    said = project.paw("remove", "a").stderr
    assert "failed (exit 4)\n  no such container" in said and "ended after 5 s" in said
    assert not tree.exists()
    project.paw("restore", "a")
    assert (tree / "dump.sql").read_text() == "data\n"
