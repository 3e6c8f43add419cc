import shutil

from tests.support.project import Project


def test_all_shows_every_repository_from_anywhere(project, tmp_path):
    assert "No session" in project.paw("status", "--all", cwd=tmp_path).stdout
    others = {name: Project.create(tmp_path / name) for name in ("broken", "gone", "stopped")}
    for name, other in others.items():
        other.start(name)
        other.paw("stop")
    project.start("a")
    shutil.rmtree(others["gone"].root)
    shutil.rmtree(others["broken"].root / ".git")

    found = project.json("status", "--all", cwd=tmp_path)

    assert [
        (s["session"], s["status"], s["worktrees"][0]["branch"]) for s in found["sessions"]
    ] == [
        ("paw-app", "active", "a"),
        ("paw-stopped", "stopped", "stopped"),
    ]
    assert [(lost["repo_path"], lost["gone"]) for lost in found["unreachable"]] == [
        (str(tmp_path / "broken"), False),
        (str(tmp_path / "gone"), True),
    ]
    text = project.paw("status", "--all", cwd=tmp_path).stdout
    assert "paw-stopped: stopped" in text and "it is gone" in text


def test_the_table_fits_80_columns_and_keeps_names_whole(project):
    project.start("a", cli=shutil.which("cat"))
    heading = project.paw("status").stdout.splitlines()[1]
    assert heading.split() == ["BRANCH", "CLI", "STATE", "REPORT", "DIRTY", "AHEAD", "BEHIND"]
    long = "feature/" + "x" * 34
    project.paw("add", long)
    project.paw("report", "done", "漢字\x1b[2J\n" * 40, cwd=project.worktree("a"))
    lines = project.paw("status").stdout.splitlines()
    assert max(len(line) + 2 * line.count("漢") for line in lines) <= 80
    assert "done" in lines[2] and lines[3].endswith("…") and lines[4].startswith(f"{long} ")
