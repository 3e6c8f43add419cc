import signal
import sys

from git_paw import process

ENDING = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


def blocked():
    return ENDING & signal.pthread_sigmask(signal.SIG_BLOCK, ())


def test_only_the_main_thread_can_take_ctrl_c():
    assert process.parallel(lambda _: blocked(), range(3)) == [ENDING] * 3
    assert blocked() == set()


def test_children_can_be_interrupted_whichever_thread_starts_them():
    show = "import signal; print(len(signal.pthread_sigmask(signal.SIG_BLOCK, ())))"

    def count(_):
        return process.run([sys.executable, "-c", show]).out

    assert [count(None), *process.parallel(count, range(2))] == ["0\n"] * 3
