"""The `git-paw` executable."""

import gc
import signal
import sys

from git_paw import lifetime


def main() -> None:
    # Start-up makes many objects and no garbage. Collecting them costs a tenth of a command.
    gc.set_threshold(100_000)
    lifetime.fill_closed_streams()
    # If our parent ignored it, so would we, and no child's exit code could be had.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    lifetime.interrupt_on_signals()
    try:
        with lifetime.at_exit:
            from git_paw.cli.app import run

            code = run(sys.argv[1:])
        lifetime.hold_on()  # Or a signal during Python's exit would print a traceback.
    except KeyboardInterrupt:
        code = 130
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
