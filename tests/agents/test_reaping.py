import subprocess
import sys

import psutil
import pytest

from git_paw.agents import reaping
from tests.support.processes import until

HEADLESS = """
import ctypes, threading, time
threading.Thread(target=time.sleep, args=(600,)).start()
ctypes.CDLL(None).pthread_exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux calls it a zombie")
def test_a_process_lives_until_its_last_thread_ends():
    with subprocess.Popen([sys.executable, "-c", HEADLESS], start_new_session=True) as child:
        try:
            process = psutil.Process(child.pid)
            until(lambda: process.status() == psutil.STATUS_ZOMBIE)
            assert reaping.alive(process)
            reaping.end(lambda: reaping.family([child.pid], "NO_SUCH_VARIABLE", []))
            assert not reaping.alive(process) and child.poll() is not None
        finally:
            child.kill()
