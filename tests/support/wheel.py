"""Building the wheel and installing it as a user would."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Taken before any test is sealed: pip needs the user's index and certificate settings.
ENV = dict(os.environ)


def install_once(folder):
    """Parallel test workers share one install."""
    venv, done = folder / "wheel-venv", folder / "wheel-installed"
    with open(folder / "wheel-lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            pip = [venv / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
            subprocess.run([sys.executable, "-m", "venv", venv], env=ENV, check=True)
            subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], env=ENV, check=True)
            subprocess.run([*pip, "install", *folder.glob("git_paw-*.whl")], env=ENV, check=True)
            done.touch()
    return venv / "bin"
