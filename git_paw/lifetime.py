"""How a command ends: by a signal, and with what it put off until last."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from types import FrameType

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# Unwound once the result is printed. atexit will not do: no process can be started there.
at_exit = contextlib.ExitStack()


# One item for each open `undisturbed` block of the main thread: whether a signal came in it.
_put_off: list[bool] = []


def fill_closed_streams() -> None:
    """A standard stream that the caller closed becomes the null device, in this process only."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # In this order, each gets its own descriptor back.
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115


def interrupt_on_signals() -> None:
    """Turn the first of these signals into KeyboardInterrupt, so that clean-up runs whole."""
    main = os.getpid()

    def interrupt(number: int, frame: FrameType | None) -> None:
        if os.getpid() != main:  # A child between fork and exec.
            os._exit(128 + number)
        hold_on()
        if not _put_off:
            raise KeyboardInterrupt
        _put_off[0] = True

    def swallowed(report: sys.UnraisableHookArgs) -> None:
        """Python drops an exception in a finalizer, so the signal is sent again."""
        if report.exc_type is not KeyboardInterrupt:
            sys.__unraisablehook__(report)
            return
        interrupt_on_signals()
        again = threading.Timer(0.01, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
        again.daemon = True
        again.start()

    sys.unraisablehook = swallowed
    for number in _SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, interrupt)


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """A signal that comes in this block interrupts at its end.

    Start threads in such a block: they inherit its signal mask. A thread that took a signal
    would leave the main thread, where Python handles it, asleep.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _put_off.append(False)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if _put_off.pop():
            raise KeyboardInterrupt


def restore_signals() -> None:
    """In a child before exec: undo what `undisturbed` blocked."""
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)


def hold_on() -> None:
    """From here on, only KILL ends this command early."""
    for number in _SIGNALS:
        # Not SIG_IGN, which children would inherit.
        signal.signal(number, lambda number, frame: None)
