"""Every way in which git's own check overlooks work, and what is rightly no work."""

import os

import pytest

from git_paw.git.unsaved import unsaved
from tests.support.project import Project, run

TAG = "Signature: 8a477f597d28d172789f06886806bc55"
STRIP = """git config filter.strip.clean 'grep -v output'; git config filter.strip.smudge cat
echo '*.nb filter=strip' > "$(git rev-parse --git-path info/attributes)"; echo code > a.nb"""
COMMIT = "git add -A; git commit -q --allow-empty -m x"
LONE = f"git checkout -q --detach; touch lone; {COMMIT}"
BEHIND = f"touch mine; {COMMIT}; git -C ../app commit -q --allow-empty -m ahead"

HIDDEN = {
    "untracked files not shown": ("git config status.showUntrackedFiles no; touch new", "new"),
    "ignored": ("touch .env", ".env"),
    "ignored folder": ("mkdir -p ign/x; touch ign/x/1 ign/2", "ign/"),
    "only staged": ("echo x > README.md; git add -u; git restore -W -sHEAD README.md", "README.md"),
    "intent to add": ("touch new; git add -N new", "new"),
    "assume-unchanged": ("git update-index --assume-unchanged src/a; echo x > src/a", "src/a"),
    "skip-worktree": ("git update-index --skip-worktree src/a; echo x > src/a", "src/a"),
    "a lying fsmonitor": (
        r"""git config core.fsmonitor 'printf "t\0" #'; git status; git status; echo x > src/a""",
        "src/a",
    ),
    "another case": ("git config core.ignoreCase true; echo x > readme.md", "readme.md"),
    "a repository among tracked files": ("git init -q src", "src/.git/"),
    "an ignored repository": ("git init -q ign/lib", "ign/"),
    "detached": (f"git checkout -q --detach; {COMMIT}", "on no branch"),
    "left detached": (f"git checkout -q --detach; {COMMIT}; git checkout -q w", "on no branch"),
    "left on top of a dropped commit": (
        f"{COMMIT}; {LONE}; git switch w; git reset -q --hard @^",
        "on no branch",
    ),
    "left by a rebase": (f"{LONE}; git rebase -q main w", "on no branch"),
    "left by a rebase with work to do": (f"{BEHIND}; {LONE}; git rebase main w", "on no branch"),
    "left for an orphan": (f"{LONE}; git switch -q --orphan new", "on no branch"),
    "left for a new root": (f"{LONE}; git switch -q --orphan new; {COMMIT}", "on no branch"),
    "left by way of an orphan": (f"{LONE}; git switch --orphan new; git switch w", "on no branch"),
    "a ref of its own": (
        f"{COMMIT}; git update-ref refs/worktree/x HEAD; git reset -q --hard @^",
        "on no branch",
    ),
    "a rebase": ("git -c sequence.editor='echo break >' rebase -i HEAD", "unfinished rebase"),
    "a dropping filter": (f"{STRIP}; {COMMIT}; echo output >> a.nb; git add a.nb", "a.nb"),
    "in __pycache__": ("mkdir __pycache__; touch __pycache__/{a.pyc,plan.md}", "plan.md"),
    "in node_modules": ("mkdir -p node_modules/x; touch node_modules/{x/i.js,todo}", "todo"),
    "a clone in node_modules": ("git init -q node_modules/x", "node_modules/"),
    "a clone in a scope": ("git init -q node_modules/@us/x", "node_modules/"),
    "a worktree of an inner repository": (
        f"git clone -q . lib; {COMMIT}; git -C lib worktree add -q ../../far",
        "another worktree of lib",
    ),
    "a submodule of an inner repository": (
        f"""git clone -q . lib; cd lib; git -c protocol.file.allow=always submodule add -q "$PWD" in
        {COMMIT}; git push -q origin HEAD:refs/heads/pushed; cd ..; {COMMIT}
        git -C lib/in branch mine "$(git -C lib/in commit-tree -m x @^{{tree}})"
        """,
        "on no remote, in the submodule in",
    ),
    "in a virtualenv": ("mkdir -p ign/lib; touch ign/{pyvenv.cfg,lib/x,.env}", "ign/.env"),
    "beside pyvenv.cfg": (f"touch src/pyvenv.cfg; {COMMIT}; touch src/.env", "src/.env"),
    "a false tag": ("mkdir ign; touch ign/{CACHEDIR.TAG,data}", "ign/"),
    "a file named as a cache": ("echo x > __pycache__", "__pycache__"),
    "a name that is not UTF-8": (r"mkdir ign; touch ign/$'\xff\n'", os.fsdecode(b"ign/\xff\n")),
    "a damaged index": ('echo junk > "$(git rev-parse --git-path index)"', "could not be checked"),
}

NOTHING = {
    "fresh": "true",
    "committed": f"touch new; {COMMIT}",
    "detached at a branch": "git checkout -q --detach",
    "rebased": f"{BEHIND}; git rebase -q main",
    "rebased and renamed": f"{BEHIND}; git rebase -q main; git branch -m renamed",
    "amended after a look": f"{BEHIND}; git switch -d; git switch w; git commit --amend -m y",
    "rebased after a look at the past": f"""touch new; {COMMIT}; {BEHIND}
        git branch -M old; git switch -c w; git branch -D old
        git switch -d @^; git switch w; git rebase -q main""",
    "a left commit that is gone": f"""{LONE}; gone=$(git rev-parse @); git switch w
        rm -f "$(git rev-parse --git-path objects)/${{gone:0:2}}/${{gone:2}}" """,
    "an orphan": f"touch new; {COMMIT}; git switch -q --orphan new",
    "empty folders": "mkdir -p ign/a/b empty",
    "bytecode": "mkdir -p {src,ign}/__pycache__; touch {src,ign}/__pycache__/a.cpython-311.pyc",
    "packages": "mkdir -p node_modules/x; touch node_modules/{x/i.js,.package-lock.json}",
    "scoped packages": "mkdir -p node_modules/@us/x; touch node_modules/@us/x/i.js",
    "a virtualenv": "mkdir -p ign/{bin,lib}; touch ign/{pyvenv.cfg,bin/python,lib/x}",
    "a tagged cache": f"mkdir ign; echo {TAG} > ign/CACHEDIR.TAG; touch ign/big",
    "a pipe": "mkdir ign; mkfifo ign/pipe",
    "sparse": "git sparse-checkout set other",
    "a filter that dropped nothing": f"{STRIP}; {COMMIT}",
    "a filter that can be undone": f"""{STRIP}
        for way in clean smudge; do git config filter.strip.$way 'tr a-z n-za-m'; done; {COMMIT}""",
    "LFS": f"git lfs install --local; git lfs track '*.bin'; echo big > a.bin; {COMMIT}",
}


def worktree_after(project, script):
    project.commit({"src/a": "a\n", ".gitignore": ".env\nign/\nnode_modules\n__pycache__\n"})
    path = project.root.parent / "w"
    project.git("worktree", "add", "-q", path)
    run("bash", "-ec", script, cwd=path)
    return path


@pytest.mark.parametrize("case", HIDDEN)
def test_hidden_work_is_found(project, case):
    script, name = HIDDEN[case]
    assert any(name in item for item in unsaved(worktree_after(project, script)).everything)


@pytest.mark.parametrize("case", NOTHING)
def test_what_can_be_made_again_is_not(project, case):
    assert unsaved(worktree_after(project, NOTHING[case])).everything == []


@pytest.mark.parametrize(
    "case",
    ["detached", "left detached", "left by a rebase", "left for a new root", "a ref of its own"],
)
def test_lone_commits_are_found_in_a_reftable(tmp_path, case):
    if "--ref-format" not in run("git", "init", "-h", code=None).stdout.replace("[no-]", ""):
        pytest.skip("reftable came with git 2.45")
    project = Project.create(tmp_path / "app", "--ref-format=reftable")
    assert unsaved(worktree_after(project, HIDDEN[case][0])).work == ["(commits on no branch)"]
