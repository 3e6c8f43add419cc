"""Every test is sealed: its own HOME and tmux socket, no system git config, a fixed identity."""

import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import settings

from tests.support.processes import end_marked
from tests.support.project import Project
from tests.support.sealing import sealed_environment
from tests.support.wheel import install_once

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Under nohup, or as a shell's background job, children would inherit these as ignored.
# A handler that does nothing ignores them for this process alone.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda number, frame: None)


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    # Under /tmp, because a socket's path has about 100 bytes.
    short = tempfile.mkdtemp(prefix="pt", dir="/tmp")
    wanted = sealed_environment(os.environ, tmp_path, short)
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in wanted.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    yield
    end_marked(short)
    shutil.rmtree(short, ignore_errors=True)


@pytest.fixture
def project(tmp_path):
    """A repository named `app`, with one commit on main."""
    return Project.create(tmp_path / "app")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The bin folder of the wheel, installed outside the checkout."""
    base = tmp_path_factory.getbasetemp()
    return install_once(base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)
