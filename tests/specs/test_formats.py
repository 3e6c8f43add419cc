import pytest

from git_paw.config import Config, Specs
from git_paw.errors import PawError
from git_paw.git.repo import discover
from git_paw.specs import catalog

PENDING = "---\npaw_status: pending\n---\nDo it.\n"
TASKS = """# Tasks
## Format: `[ID] [P?] Description`
- [ ] Not in a phase
## Phase 1: Setup
- [X] T001 Done
<!--
- [ ] T000 Commented out
-->
## Phase 2: Core
### Tests
- [x] T002 [P] Done too
- [ ] T003 [P] [US1] Write the model
  with care
  - [ ] and a part
- [ ] T004 Explain what [P] means
```sh
## Phase 9
- [ ] T099 [P] An example
```
* [ ] **T005** [US1] [P] Write the view
- [ ] T006 Wire them up
## Phase 3: Polish
- [ ] T007 [P] Later
"""
PLAN = "# Plan\n- [ ] Outside\n### Task 1: One\n- [x] Step\n````\n```\n- [ ] Example\n```\n````\n"


@pytest.fixture(params=["clean", "windows"])
def find(request, project):
    def find(files, config=None):
        if request.param == "windows":
            files = {name: "\ufeff" + t.strip().replace("\n", "\r\n") for name, t in files.items()}
        project.write(files)
        return catalog.find(discover(project.root), config or Config())

    return find


def test_markdown(find):
    found = find(
        {
            "specs/Log in.md": PENDING,
            "specs/b.md": "\n---\ntitle: a: [b\npaw_status: 'Pending' # soon\n"
            'paw_branch: "x/y"\npaw_cli: codex\n---\n\nOne\n---\nTwo\n',
            "specs/done.md": PENDING.replace("pending", "done"),
            "specs/typo.md": PENDING.replace("pending", "pendign"),
            "specs/README.md": "Write:\n```\n" + PENDING + "```\n",
        }
    )
    assert [(s.id, s.branch, s.cli, s.prompt) for s in found.specs] == [
        ("Log in", "spec/Log-in", None, "Do it."),
        ("b", "spec/x/y", "codex", "One\n---\nTwo"),
    ]
    assert [doubt.split()[0] for doubt in found.shelf.doubts] == ["specs/typo.md"]


def test_openspec(find):
    names = ["auth/tasks.md", "auth/specs/b/spec.md", "auth/specs/a/spec.md", "archive/x/tasks.md"]
    files = {f"openspec/changes/{name}": f"text{n}" for n, name in enumerate(names)}
    files["openspec/changes/empty/tasks.md"] = "\n"
    (spec,) = find(files, Config(branch_prefix="do/")).specs
    assert (spec.id, spec.branch) == ("auth", "do/auth")
    assert [word for word in spec.prompt.split() if "text" in word] == ["text0", "text2", "text1"]


@pytest.mark.parametrize("folder", [".specify/specs", "specs"])
def test_speckit(find, folder):
    files = {"tasks.md": TASKS, "spec.md": "The spec", "plan.md": "The plan"}
    found = find({f"{folder}/001-a/{name}": text for name, text in files.items()})
    model, _, rest = found.specs
    branches = ["task/001-a-T003", "task/001-a-T005", "phase/001-a-phase-2"]
    assert [spec.branch for spec in found.specs] == branches
    assert model.prompt.index("The spec") < model.prompt.index("The plan")
    assert model.prompt.endswith("Write the model\n  with care\n  - [ ] and a part")
    assert rest.prompt.endswith("\n\n- [ ] T004 Explain what [P] means\n- [ ] T006 Wire them up")
    assert found.select(["001-a"]) == found.specs
    assert found.select(["001-a-T003", "task/001-a-T003"]) == [model]


def test_superpowers(find):
    plans = {"done": PLAN, "open": PLAN + "### Task 2: Two\n#### Steps\n- [ ] **Step 1**\n"}
    (spec,) = find({f"docs/superpowers/plans/{n}.md": text for n, text in plans.items()}).specs
    assert spec.branch == "plan/open" and plans["open"].strip() in spec.prompt


def test_several_formats_need_a_choice(find):
    files = {"specs/a.md": PENDING, "openspec/changes/b/tasks.md": "b", "todo/c.md": PENDING}
    with pytest.raises(PawError, match="several formats"):
        find(files)
    assert find({}, Config(specs=Specs("openspec"))).specs[0].id == "b"
    assert find({}, Config(specs=Specs(dir="todo"))).specs[0].id == "c"


def test_a_spec_s_name_settles_the_format(project):
    project.write({"specs/a.md": PENDING, "openspec/changes/b/tasks.md": "b"})
    repo = discover(project.root)
    assert catalog.find(repo, Config(), names=["b"]).format == "openspec"
    for names, cause in ((["a", "b"], "several formats"), (["z"], "no pending spec 'z'")):
        with pytest.raises(PawError, match=cause):
            catalog.find(repo, Config(), names=names)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\npaw_status: pending\nDo it.", "never ends"),
        ("---\npaw_status: pending\n---\n", "has no text"),
        ("---\npaw_status: pending\npaw_status: done\n---\nx", "twice"),
        ("---\npaw_status: pending\npaw_branch: a b\n---\nx", "not a valid branch"),
        ("---\npaw_status: pending\npaw_branch: a\n---\nx", "share the branch"),
        (PENDING + "x" * 2**20, "1 MiB"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_spec_is_named(find, text, cause):
    with pytest.raises(PawError, match=cause) as caught:
        find({"specs/a.md": PENDING, "specs/bad.md": text})
    assert "specs/bad.md" in caught.value.cause


def test_a_link_brings_no_outside_file_into_a_prompt(project, tmp_path):
    project.write({"../private": "secret", "openspec/changes/a/proposal.md": ""})
    (project.root / "openspec/changes/a/tasks.md").symlink_to(tmp_path / "private")
    with pytest.raises(PawError, match="leads out"):
        catalog.find(discover(project.root), Config())
