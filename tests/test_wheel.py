import json
import os
import sys
from pathlib import Path

from tests.support.project import run


def test_the_installed_wheel_does_the_main_job(installed, project):
    ours = str(Path(sys.executable).parent)
    path = [part for part in os.environ["PATH"].split(os.pathsep) if part != ours]
    env = {"PATH": os.pathsep.join([str(installed), *path])}
    done = run("git", "paw", "doctor", "--live", "--json", cwd=project.root, env=env)
    checks = {check["name"]: check["status"] for check in json.loads(done.stdout)["checks"]}
    assert checks["session lifecycle"] == "ok"
    run("git", "paw", "init", cwd=project.root, env=env)
    assert "selftest" in run("loopd", "-h", env=env).stdout
    where = run(installed / "python", "-c", "import git_paw; print(git_paw.__file__)").stdout
    assert where.startswith(str(installed.parent))
