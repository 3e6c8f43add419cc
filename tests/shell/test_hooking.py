"""Installing the hook beside other hooks and their managers."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.project import run

ROOT = Path(__file__).parents[2]
RECORDS = 'printf "%s\\n" "$@" >"$HOME/seen"; cat >>"$HOME/seen"'
EARLIER = {
    "sh": f"#!/bin/sh\n{RECORDS}\nexit 0",
    "no shebang": RECORDS,
    "python": f"#!{sys.executable}\n"
    "import os, sys\r\nwith open(os.environ['HOME'] + '/seen', 'w') as out:\r\n"
    "    out.write('\\n'.join([*sys.argv[1:], sys.stdin.read()]))\r\n",
    "by its name and folder": '#!/bin/sh\n. "$(dirname "$0")/.lib/$(basename "$0").sh"\n',
}
RAN = "inference: skipped"


@pytest.fixture(autouse=True)
def quick_check(pushing):
    pushing.use("inference")


def listing(folder):
    return {
        path.name: (
            path.lstat().st_mode,
            path.readlink() if path.is_symlink() else path.read_bytes(),
        )
        for path in folder.iterdir()
        if not path.is_dir()
    }


def test_both_commands_repeat(project, pushing):
    shutil.rmtree(pushing.hooks)
    assert pushing.doctor()["pre-push"]["detail"].startswith("not active")
    assert [project.json("hook", "install")["changed"] for _ in range(2)] == [True, False]
    assert pushing.doctor()["pre-push"]["detail"].startswith("active")
    assert RAN in pushing.push("main")
    assert [project.json("hook", "uninstall")["changed"] for _ in range(2)] == [True, False]
    assert listing(pushing.hooks) == {}


@pytest.mark.parametrize("kind", [*EARLIER, "link"])
def test_an_earlier_hook_gets_the_same_input_and_comes_back_exactly(project, pushing, kind):
    project.write({".git/hooks/.lib/pre-push.sh": RECORDS})
    if kind == "link":
        pushing.script("tools/hook", EARLIER["sh"])
        pushing.hook.symlink_to("../../tools/hook")
    else:
        pushing.script(pushing.hook, EARLIER[kind])
    before, seen = listing(pushing.hooks), Path.home() / "seen"
    pushing.push("--dry-run", "main", "main:other")
    alone = seen.read_text()
    seen.unlink()

    project.paw("hook", "install")
    project.paw("hook", "install")
    assert RAN in pushing.push("main", "main:other")
    assert seen.read_text() == alone
    assert len(alone.splitlines()) == 4
    project.paw("hook", "uninstall")
    assert listing(pushing.hooks) == before
    assert list(pushing.hooks.parent.glob("hooks.*")) == []


def test_an_earlier_hook_keeps_its_verdict_and_what_it_writes(project, pushing):
    pushing.script(pushing.hook, '#!/bin/sh\necho no >>"$(dirname "$0")/log"; exit 3')
    project.paw("hook", "install")
    for _ in range(2):
        pushing.push("main", code=1)
    assert (pushing.hooks / "log").read_text() == "no\nno\n"
    assert pushing.tips() == {}


def test_a_disabled_hook_stays_disabled(project, pushing):
    project.write({pushing.hook: "#!/bin/sh\nexit 1\n"})
    project.paw("hook", "install")
    assert RAN in pushing.push("main")


@pytest.mark.parametrize("lfs_first", [True, False])
def test_lfs_objects_are_uploaded(project, pushing, lfs_first):
    project.git("lfs", "install", *([] if lfs_first else ["--skip-repo"]))
    project.paw("hook", "install")
    project.git("lfs", "track", "*.bin")
    project.git("add", ".gitattributes")
    project.commit({"big.bin": "large content"})
    assert RAN in pushing.push("main")
    stored = [path for path in (pushing.remote / "lfs/objects").rglob("*") if path.is_file()]
    assert [path.read_text() for path in stored] == ["large content"]


def test_when_another_tool_overwrites_ours_no_hook_is_lost(project, pushing):
    pushing.script(pushing.hook, "echo first")
    project.paw("hook", "install")
    pushing.script(pushing.hook, "echo second")
    assert "another tool has replaced" in pushing.doctor()["pre-push"]["detail"]
    assert "pre-push.before-paw.1" in project.paw("hook", "install").stderr
    assert "second" in pushing.push("main")
    project.paw("hook", "uninstall")
    assert pushing.hook.read_text() == "echo second"
    assert (pushing.hooks / "pre-push.before-paw.1").read_text() == "echo first"


def test_without_git_paw_one_line_says_so(project, pushing, tmp_path):
    moved = tmp_path / "it's $gone" / "git-paw"
    moved.parent.mkdir()
    shutil.copy(shutil.which("git-paw"), moved)
    run(moved, "hook", "install", cwd=project.root)
    bare = {"PATH": os.pathsep.join([os.path.dirname(shutil.which("git")), "/usr/bin", "/bin"])}
    assert RAN in pushing.push("main:a", env=bare)
    moved.unlink()
    assert RAN in pushing.push("main:b"), "another git-paw on PATH stands in"
    ours, gits = pushing.push("main:c", env=bare, code=1).splitlines()
    assert ours.startswith("pre-push: git-paw is gone")
    assert gits.startswith("error: failed to push")
    run("sh", "-c", ours.rpartition(": ")[2], cwd=project.root)
    pushing.push("main:c", env=bare)


@pytest.mark.parametrize("where", ["tracked", "global", "linked"])
def test_shared_hooks_are_not_edited_and_the_printed_lines_work(project, pushing, where):
    folder = Path.home() / "hooks" if where == "global" else project.root / "hooks"
    pushing.script(folder / "pre-push", "#!/bin/sh\n# git paw hook run\n")
    if where == "linked":
        shutil.rmtree(pushing.hooks)
        pushing.hooks.symlink_to("../hooks")
    else:
        setting = ["--global", "core.hooksPath", folder]
        project.git("config", *(setting if where == "global" else ["core.hooksPath", "hooks"]))
    project.write({"sub/file": ""})
    before = listing(folder)
    said = project.paw("hook", "install", cwd=project.root / "sub", code=1).stderr
    assert listing(folder) == before
    assert str(folder / "pre-push") in said
    assert pushing.doctor()["pre-push"]["status"] == "warn"

    lines = "\n".join(said.splitlines()[-2:])
    pushing.script(folder / "pre-push", f"#!/bin/sh\n{lines}\n{RECORDS}\n")
    assert RAN in pushing.push("main")
    assert "refs/heads/main" in (Path.home() / "seen").read_text()
    assert pushing.doctor()["pre-push"]["status"] == "ok"
    assert not project.json("hook", "install")["changed"]
    assert "did not write" in project.paw("hook", "uninstall", code=1).stderr


def test_doctor_sees_a_hook_that_git_no_longer_runs(project, pushing):
    project.paw("hook", "install")
    pushing.hook.chmod(0o644)
    assert "not executable" in pushing.doctor()["pre-push"]["detail"]
    assert project.json("hook", "install")["changed"]
    project.git("config", "core.hooksPath", "elsewhere")
    assert "core.hooksPath" in pushing.doctor()["pre-push"]["detail"]
    assert project.json("hook", "uninstall")["changed"]


def test_doctor_names_the_agents_whose_worktrees_lack_an_untracked_hook(project, pushing):
    pushing.script(".husky/_/pre-push", '#!/bin/sh\nsh .husky/pre-push "$@"\n')
    project.commit({".husky/pre-push": 'git paw hook run "$@"\n'})
    project.git("config", "core.hooksPath", ".husky/_")
    project.start("feat/a")
    found = pushing.doctor()
    assert ".husky/pre-push" in found["pre-push"]["detail"]
    assert "feat/a" in found["agents' pushes"]["detail"]


def pre_commit(project, *args):
    return run("pre-commit", *args, cwd=project.root)


def test_as_a_hook_of_pre_commit(project, pushing):
    manifest = ROOT / ".pre-commit-hooks.yaml"
    pre_commit(project, "validate-manifest", manifest)
    # As shipped, but with the git-paw under test in place of a download.
    entry = manifest.read_text().replace("language: python", "language: system")
    hooks = "".join(f"  {line}\n" for line in entry.splitlines())
    project.commit({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n{hooks}"})
    pre_commit(project, "install", "-t", "pre-push")
    assert ".pre-commit-config.yaml" in pushing.doctor()["pre-push"]["detail"]
    pushing.use("tests", more='[supervisor]\ntest_command = "test -e good"\n')
    assert "failed at the step `test`" in pushing.push("main", code=1)
    good = project.commit({"good": ""})
    pushing.push("main")
    project.commit({"more": ""})
    pane = {"GIT_PAW_AGENT_ID": "a", "GIT_PAW_BRANCH": "a"}
    assert "may push only a" in pushing.push("main", env=pane, code=1)
    assert pushing.tips() == {"main": good}


def test_pre_commit_installed_before_and_again_after_ours(project, pushing):
    theirs = "{id: theirs, name: Their check, entry: 'true', language: system, always_run: true}"
    project.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{theirs}]}}]"})
    pre_commit(project, "install", "-t", "pre-push")
    before = listing(pushing.hooks)
    project.paw("hook", "install")
    for number in range(2):
        project.commit({"file": str(number)})
        shown = pushing.push("main")
        assert (shown.count(RAN), shown.count("Their check")) == (1, 1)
        assert pushing.doctor()["pre-push"]["status"] == "ok"
        pre_commit(project, "install", "-t", "pre-push")
    project.paw("hook", "uninstall")
    assert listing(pushing.hooks) == before


def test_the_advice_leads_from_an_empty_hooks_folder_to_a_hook_that_runs(project, pushing):
    project.git("config", "core.hooksPath", "hooks")
    said = project.paw("hook", "install", code=1).stderr.splitlines()
    assert all(line.startswith("  ") for line in said[1:])
    project.write({"hooks/pre-push": "".join(f"{line.strip()}\n" for line in said[-2:])})
    run("sh", "-c", pushing.doctor()["pre-push"]["remedy"].partition(": ")[2])
    assert RAN in pushing.push("main")


def test_hooks_that_are_turned_off_are_named_as_such(project):
    project.git("config", "core.hooksPath", os.devnull)
    assert "Unset core.hooksPath" in project.paw("hook", "install", code=1).stderr


@pytest.mark.parametrize(
    ("line", "calls"),
    [('echo "try git paw hook run"', False), ('echo "$(cat)" | git paw hook run "$@"', True)],
)
def test_a_hook_that_only_mentions_us_is_not_taken_for_ours(project, pushing, line, calls):
    pushing.script(pushing.hook, f"#!/bin/sh\n{line}\n")
    assert project.json("hook", "install")["changed"] is not calls
    assert pushing.push("main").count(RAN) == 1


def test_doctor_says_that_an_unapproved_config_blocks_pushes(project, pushing):
    project.paw("hook", "install")
    pushing.use("tests", more='[supervisor]\ntest_command = "true"\n')
    project.git("add", "--force", ".git-paw/config.toml")
    project.git("commit", "-m", "Share the config")
    assert "git paw trust" in pushing.push("main", code=1)
    found = pushing.doctor()["pre-push"]
    assert (found["status"], found["remedy"]) == ("warn", "Run `git paw trust`.")
    assert "none set" not in project.paw("doctor").stdout


CALL = 'git paw hook run "$@" || exit'
LOOP = "while read -r line; do echo theirs; done"


@pytest.mark.parametrize(
    ("lines", "fault", "lost"),
    [
        (["exit 0", CALL], "ends before", RAN),
        (["exec true", CALL], "ends before", RAN),
        (['git lfs pre-push "$@"', CALL], "uses up its input", RAN),
        (["refs=$(cat)", CALL], "uses up its input", RAN),
        ([CALL, LOOP], "leaves no input", "theirs"),
    ],
)
def test_a_call_that_fails_in_silence_is_named(project, pushing, lines, fault, lost):
    project.git("config", "core.hooksPath", "hooks")
    pushing.script("hooks/pre-push", "\n".join(["#!/bin/sh", *lines, ""]))
    assert lost not in pushing.push("main:a")
    found = pushing.doctor()["pre-push"]
    assert found["status"] == "warn"
    assert fault in found["detail"]
    assert fault in project.paw("hook", "install", code=1).stderr

    advised = found["remedy"].splitlines()[-2:]
    mended = [*advised, *(line for line in lines if line != CALL)]
    pushing.script("hooks/pre-push", "\n".join(["#!/bin/sh", *mended, ""]))
    shown = pushing.push("main:b")
    assert RAN in shown
    assert lost in shown
    assert pushing.doctor()["pre-push"]["status"] == "ok"


@pytest.mark.parametrize(
    "lines",
    [
        ["exec 2>&1", "if false; then", "  exit 1", "fi", f"exec {CALL}"],
        ["refs=$(cat)", f'echo "$refs" | {CALL}', 'echo "$refs" | git lfs pre-push "$@"'],
        ["while read -r line", "do :", "done </dev/null", CALL],
    ],
)
def test_a_sound_call_raises_no_alarm(pushing, lines):
    pushing.script(pushing.hook, "\n".join(["#!/bin/sh", *lines, ""]))
    assert RAN in pushing.push("main")
    assert pushing.doctor()["pre-push"]["status"] == "ok"


def test_lefthook_has_to_pass_the_input_on(project, pushing):
    pushing.script(pushing.hook, '#!/bin/sh\nlefthook run pre-push "$@"\n')
    config = "pre-push:\n  commands:\n    paw:\n      run: git paw hook run {0}\n"
    project.write({"lefthook.yml": config})
    assert "use_stdin" in pushing.doctor()["pre-push"]["remedy"]
    project.write({"lefthook.yml": f"{config}      use_stdin: true\n"})
    assert pushing.doctor()["pre-push"]["status"] == "ok"
