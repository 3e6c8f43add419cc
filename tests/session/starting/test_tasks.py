"""Starting agents with a task: prompts, presets and specs."""

import shlex

import pytest

from tests.support.processes import until
from tests.support.project import program
from tests.support.terminal import Terminal


def spec(body, *keys):
    return "\n".join(["---", "paw_status: pending", *keys, "---", body])


@pytest.fixture
def prompt_of(project, tmp_path):
    """Registers the CLIs `one` and `two`, and gives the prompt that an agent was launched with."""
    out = f"{shlex.quote(str(tmp_path))}/$GIT_PAW_AGENT_ID"
    program("agent", f'printf %s "$1" >{out}.tmp; mv {out}.tmp {out}.prompt; exec cat')
    cli = '{ command = "agent", prompt_args = ["{prompt}"] }'
    project.configure(
        f'default_cli = "one"\ndefault_spec_cli = "two"\nclis.one = {cli}\nclis.two = {cli}\n'
        'presets.web = { branches = ["api", "ui"], cli = "two" }\n'
    )

    def prompt_of(agent_id):
        until((tmp_path / f"{agent_id}.prompt").exists)
        return (tmp_path / f"{agent_id}.prompt").read_bytes().decode()

    return prompt_of


def clis(document):
    return {agent["branch"]: agent["cli"] for agent in document["worktrees"]}


def test_a_prompt_comes_from_the_option_a_file_or_stdin(project, prompt_of):
    text = 'Fix "it": $HOME `id` #{x};\né'
    project.write({"../task.md": "\ufeff" + text.replace("\n", "\r\n")})
    project.paw("start", "--branches", "a,b", "--prompt", text)
    project.paw("add", "c", "--prompt-file", "../task.md")
    project.paw("add", "d", "--prompt-file", "-", input=text)
    assert all(text in prompt_of(name) for name in "abcd")
    assert "\ufeff" not in prompt_of("c")


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--prompt", "x"], 2, "no new agent"),
        (["--branches", "a", "--prompt", " "], 1, "empty"),
        (["--branches", "a", "--prompt", "x", "--prompt-file", "README.md"], 2, "only one"),
        (["--branches", "a", "--prompt-file", "missing"], 1, "cannot read"),
        (["--branches", "a", "--prompt-file", "/dev/zero"], 1, "1 MiB"),
        (["--preset", "wbe"], 1, "The presets are: web"),
        (["--from-all-specs"], 1, "no folder of specs"),
        (["--from-all-specs", "--specs", "a"], 2, "--specs"),
        (["--specs-format", "openspec"], 2, "--from-all-specs"),
    ],
)
def test_a_bad_request_changes_nothing(project, prompt_of, flags, code, cause):
    assert cause in project.paw("start", *flags, code=code).stderr
    assert project.branches() == ["main"]


def test_a_preset_gives_branches_and_a_cli(project, prompt_of):
    flags = ("start", "--dry-run", "--preset", "web")
    assert clis(project.json(*flags, "--branches", "x")) == {"api": "two", "ui": "two", "x": "one"}
    assert clis(project.json(*flags, "--cli", "cat")) == {"api": "cat", "ui": "cat"}


def test_specs_become_agents_and_a_second_run_adds_only_new_ones(project, prompt_of):
    project.commit({"specs/a.md": spec("Task A"), "specs/b.md": spec("Task B", "paw_cli: one")})
    assert clis(project.json("start", "--from-all-specs")) == {"spec/a": "two", "spec/b": "one"}
    project.commit({"specs/c.md": spec("Task C"), "specs/d.md": spec("Task D")})
    project.paw("add", "--from-spec", "specs/c.md", "--prompt", "Be brief")
    again = project.json("start", "--from-all-specs")["worktrees"]
    assert [agent["branch"] for agent in again if agent["new"]] == ["spec/d"]
    project.paw("add", "second-try", "--from-spec", "a")
    assert "Task A" in prompt_of("spec-a") and "Task A" in prompt_of("second-try")
    assert "Task C\n\nBe brief" in prompt_of("spec-c")


def test_specs_are_chosen_by_name(project, prompt_of):
    project.commit({"specs/a.md": spec("A"), "specs/b.md": spec("B")})
    assert clis(project.json("start", "--specs", "b", "--dry-run")) == {"spec/b": "two"}
    assert "    a\n    b" in project.paw("start", "--specs", "b,c", code=1).stderr


def test_no_pending_spec_is_nothing_to_do(project):
    project.commit({"specs/README.md": "None yet"})
    assert "No spec is pending" in project.paw("start", "--from-all-specs").stdout
    assert project.status() == {"session": None}


def test_a_spec_cannot_name_any_program(project):
    project.commit({"specs/a.md": spec("touch ran", "paw_cli: sh")})
    assert "add-cli" in project.paw("start", "--from-all-specs", code=1).stderr
    document = project.json("start", "--from-all-specs", "--cli", "cat", "--dry-run")
    assert clis(document) == {"spec/a": "cat"}


def test_uncommitted_specs_get_a_warning_and_on_a_terminal_a_question(project, prompt_of):
    project.write({"specs/a.md": spec("A")})
    flags = ("start", "--from-all-specs", "--detach")
    assert "specs/a.md" in project.paw(*flags, "--dry-run").stderr
    assert project.paw(*flags, "--dry-run", "--force").stderr == ""
    terminal = Terminal("git-paw", *flags, cwd=project.root)
    terminal.expect("Go on?")
    terminal.press("Enter")
    terminal.expect("[exit 1]")
    assert project.branches() == ["main"]


def test_doctor_reports_on_specs(project):
    def group():
        checks = project.json("doctor", code=None)["checks"]
        return [(c["name"], c["status"]) for c in checks if c["group"] == "Spec system"]

    assert group() == [("specs", "ok")]
    project.configure('specs.type = "markdown"')
    assert group() == [("specs", "fail")]
    project.write({"specs/a.md": spec("A", "paw_cli: nope", "paw_brnach: x")})
    doubts = [(name, "warn") for name in ("format", "paw_cli", "uncommitted")]
    assert group() == [("specs", "ok"), *doubts]


def test_a_slow_checkout_shows_progress(project):
    project.write({".git/hooks/post-checkout": "#!/bin/sh\nsleep 1.1\n"})
    (project.root / ".git/hooks/post-checkout").chmod(0o755)
    assert "is checked out (2 of 2)" in project.start("a", "b").stderr
