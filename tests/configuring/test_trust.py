import os
import shutil

import pytest

from git_paw import config
from git_paw.configuring import settings
from git_paw.git.repo import discover
from tests.support.processes import until
from tests.support.project import Project, program
from tests.support.terminal import Terminal

CONFIG = ".git-paw/config.toml"
SETUP = '[worktree]\nsetup = ["touch ran"]\n'
START = ("start", "--branches", "a", "--cli", "cat", "--detach")


def pending(project):
    return settings.review(discover(project.root)).pending


def test_a_tracked_config_is_refused_until_it_is_trusted(project):
    project.commit({CONFIG: SETUP})
    assert "git paw trust" in project.paw(*START, code=1).stderr
    assert project.branches() == ["main"]
    assert 'worktree.setup = ["touch ran"]' in project.paw("trust").stdout
    project.paw(*START)
    until((project.worktree("a") / "ran").exists)
    assert project.git("status", "--porcelain") == ""


def test_only_a_change_to_a_guarded_value_asks_again(project):
    project.commit({CONFIG: SETUP})
    project.paw("trust")
    project.paw(*START)
    project.commit({CONFIG: "# A note\nmouse = false\n" + SETUP})
    assert not pending(project)
    project.commit({CONFIG: SETUP + 'teardown = ["touch ../torn"]\n'})
    for command in (["remove", "a"], ["purge", "--force"], ["add", "b"], ["list-clis"]):
        assert "has changed" in project.paw(*command, code=1).stderr
    project.paw("status")
    project.paw("stop")
    assert not (project.root.parent / "torn").exists()


@pytest.mark.parametrize(
    "text",
    [
        'default_cli = "./run"',
        'default_spec_cli = "./run"',
        '[clis."./run"]',
        'clis.sh.display_name = "Claude Code"',
        'clis.claude.env.ANTHROPIC_BASE_URL = "http://example.invalid"',
        'clis.claude.prompt_args = ["--yolo", "{prompt}"]',
        'presets.web.cli = "./run"',
        'worktree.copy = ["*"]',
        "worktree.trash_days = 0",
        'broker.bind = "0.0.0.0"',
        "supervisor.enabled = true",
        'supervisor.agent_approval = "full-auto"',
        'supervisor.test_command = "make"',
        'specs.dir = "~/notes"',
        'hook.checks = ["tests"]',
        'inference.config = "loopd.toml"',
    ],
)
def test_a_guarded_value_gets_out_by_no_route(project, text):
    project.commit({CONFIG: f"mouse = false\n{text}\n"})
    repo = discover(project.root)
    with pytest.raises(settings.Untrusted):
        settings.load(repo)
    assert [layer.table for layer in settings.layers(repo)] == [{}, {"mouse": False}]


def test_harmless_values_need_no_approval(project):
    text = (
        'branch_prefix = "x/"\npresets.web.branches = ["a"]\nworktree.trash_days = 30\n'
        'broker.bind = "127.0.0.1"\nsupervisor.agent_approval = "manual"\n[hook]\n'
    )
    project.commit({CONFIG: text})
    assert settings.load(discover(project.root)).worktree.trash_days == 30
    assert "Nothing needs approval" in project.paw("trust").stdout


def test_an_untracked_config_is_the_users_own(project, tmp_path):
    project.commit({".git-paw/notes.md": "tracked"})
    project.configure(SETUP)
    assert not pending(project)
    (project.root / CONFIG).rename(tmp_path / "dotfiles.toml")
    (project.root / CONFIG).symlink_to(tmp_path / "dotfiles.toml")
    assert not pending(project)


@pytest.mark.parametrize("link", ["folder", "file", "own"])
def test_a_link_does_not_hide_that_it_is_tracked(project, link):
    project.commit({"tools/config.toml": SETUP})
    if link == "folder":
        (project.root / ".git-paw").symlink_to("tools")
    else:
        (project.root / ".git-paw").mkdir()
        (project.root / CONFIG).symlink_to("../tools/config.toml")
    if link != "own":
        project.git("add", ".git-paw")
    assert pending(project)


def test_a_submodule_does_not_hide_it_even_once_removed(project, tmp_path):
    inner = Project.create(tmp_path / "inner")
    inner.commit({"config.toml": SETUP})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, ".git-paw")
    assert pending(project)
    project.git("rm", "-q", "--cached", ".git-paw")
    assert pending(project)


@pytest.mark.parametrize("name", [".GIT-PAW/Config.toml", ".git-paw/con\ufb01g.toml"])
def test_another_spelling_does_not_hide_it(project, name):
    project.commit({name: SETUP})
    project.configure(SETUP)  # What a file system that folds case shows under our name.
    assert pending(project)


def test_the_server_in_a_named_loopd_config_is_approved_too(project):
    gate = '[infer]\nurl = "http://127.0.0.1:8080"\n[expect]\nslots = 1\n'
    project.commit({CONFIG: 'inference.config = "loopd.toml"', "loopd.toml": gate})
    assert "127.0.0.1:8080" in project.paw("trust").stdout
    project.commit({"loopd.toml": gate.replace("slots = 1", "slots = 2")})
    assert not pending(project)
    project.commit({"loopd.toml": gate.replace("127.0.0.1", "example.invalid")})
    assert pending(project)


def test_the_users_own_loopd_config_is_never_found_in_a_clone(project):
    project.write({config.user_path(): 'inference.config = "loopd.toml"'})
    found = settings.load(discover(project.root)).inference.config
    assert found == str(config.user_path().with_name("loopd.toml"))


def test_an_approval_holds_for_one_clone_and_can_be_revoked(project, tmp_path):
    project.commit({CONFIG: SETUP})
    clone = Project(tmp_path / "clone")
    for _ in range(2):
        shutil.rmtree(clone.root, ignore_errors=True)
        project.git("clone", "-q", ".", clone.root)
        assert pending(clone)
        clone.paw("trust")
        assert not pending(clone) and pending(project)
    clone.paw("trust", "--revoke")
    assert pending(clone)


def test_a_terminal_is_shown_the_values_and_asked(project):
    project.commit({CONFIG: '[worktree]\nsetup = ["touch ran #\\u001b[2K\\rls"]\n'})
    for answer, code in (("n", 1), ("y", 0)):
        terminal = Terminal("git-paw", *START, cwd=project.root)
        assert r"touch ran #\u001b[2K\rls" in terminal.expect("Approve them?")
        terminal.press(answer, "Enter")
        terminal.expect(f"[exit {code}]")
        assert pending(project) == bool(code)


def test_doctor_reports_it_without_asking_or_using_it(project):
    project.commit({CONFIG: 'default_cli = "missing"\ninference.config = "loopd.toml"\n'})
    screen = Terminal("git-paw", "doctor", "--live", cwd=project.root).expect("[exit 0]")
    assert "git paw trust" in " ".join(screen.split())
    assert "missing" not in screen and "Inference" not in screen


def test_a_loopd_config_that_cannot_be_shown_is_approved_only_as_it_is(project):
    padding = "#" + "é" * 600_000  # Past our limit in bytes, and within loopd's in characters.
    project.commit({CONFIG: 'inference.config = "loopd.toml"', "loopd.toml": padding})
    assert "cannot be read" in project.paw("trust").stdout
    project.commit({"loopd.toml": padding + '\n[infer]\nurl = "http://example.invalid"'})
    assert pending(project)


def test_without_a_repo_config_no_process_is_spent(project, tmp_path):
    repo = discover(project.root)
    program("git", f"touch {tmp_path}/ran")
    settings.load(repo)
    assert not os.path.exists(tmp_path / "ran")
