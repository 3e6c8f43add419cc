"""A pane's own command: reads its orders from a private file, then becomes the agent.

It runs as a script under `python -I -S`, once for each pane, so it imports next to nothing.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` loads enum: 5 ms a pane.
import marshal
import os
import sys

# What tmux tells the pane about itself outranks the caller's terminal.
FROM_PANE = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")


def main(path: str) -> None:
    with open(path, "rb") as file:
        orders = marshal.load(file)
    os.unlink(path)
    env = {name: value for name, value in orders["env"].items() if name not in FROM_PANE}
    env.update((name, os.environ[name]) for name in FROM_PANE if name in os.environ)
    os.chdir(orders["cwd"])
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):  # Python's own settings.
        signal.signal(number, signal.SIG_DFL)
    if orders["tmux"]:
        tmux = [env["TMUX_PANE"] if word == "{pane}" else word for word in orders["tmux"]]
        os.spawnve(os.P_WAIT, tmux[0], tmux, env)
    for command in orders["setup"]:
        print(f"git-paw: setup: {command}", flush=True)
        if code := os.spawnve(os.P_WAIT, "/bin/sh", ["sh", "-c", command], env):
            print(f"git-paw: setup failed (exit {code}): {command}")
            print("Fix it, then run `git paw start`.")
            sys.exit(code if code > 0 else 128 - code)
    made = [mark for mark in orders["marks"] if not os.path.exists(mark)]
    for mark in made:
        open(mark, "w").close()
    # tmux hangs up on a program that closes its terminal before it exits, hiding its exit code.
    os.set_inheritable(os.dup(0), True)
    try:
        os.execve(orders["argv"][0], orders["argv"], env)
    except OSError:
        for mark in made:
            os.unlink(mark)
        raise


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except OSError as error:
        print(f"git-paw: cannot launch: {error}\nFix it, then run `git paw start`.")
        sys.exit(127)
