"""The commands that the README and the first-session page show are run, and must print that."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.inference import ScriptedServer
from tests.support.project import Project, program, run
from tests.support.wheel import ENV, ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def follow(page, cwd):
    """Run a page's console blocks in one shell. `…` stands for any text, and a commit for any."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text())
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))
    script = "".join(f"{command}\necho '<next>'\n" for command, _ in steps)
    printed = run("sh", "-c", f"exec 2>&1\n{script}", cwd=cwd).stdout.split("<next>\n")[:-1]
    assert steps
    for (command, shown), output in zip(steps, printed, strict=True):
        pattern = re.sub(r"\b[0-9a-f]{7}\b", "[0-9a-f]{7}", re.escape(shown)).replace("…", ".*")
        assert re.fullmatch(pattern, output, re.DOTALL), f"$ {command}\n{output}"


def test_the_first_session(tmp_path):
    follow(ROOT / "docs/first-session.md", tmp_path)


def test_the_readmes_examples(tmp_path):
    for name in ("claude", "codex"):
        program(name, "exec cat")
    link = Path.home() / ".cache/git-paw/llama/llama.sock"
    link.parent.mkdir(parents=True)
    with ScriptedServer() as server:
        link.symlink_to(server.infer["socket"])
        follow(ROOT / "README.md", Project.create(tmp_path / "shop").root)


@pytest.mark.timeout(900)
def test_quickstart_passes_in_a_fresh_copy(tmp_path):
    clone = tmp_path / "clone"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests")
    shutil.copytree(ROOT, clone, ignore=ignored)
    # pip needs the user's index and certificate settings, and nothing else of theirs.
    pips = {
        name: value
        for name, value in ENV.items()
        if re.match(r"(?i)PIP_|\w+_(PROXY|CA_BUNDLE)$", name)
    }
    for name in (".pip", ".config/pip"):
        if (theirs := Path(ENV.get("HOME", "/"), name)).is_dir():
            shutil.copytree(theirs, Path.home() / name)
    done = run(clone / "scripts/quickstart", env=pips)
    assert "✓ session lifecycle" in done.stdout
    assert os.access(clone / ".venv/bin/loopd", os.X_OK)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
