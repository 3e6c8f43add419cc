"""An environment with its own HOME and tmux socket, no system git config and a fixed identity."""

import os
import sys
from pathlib import Path

KEPT = ("PATH", "PYTEST_", "LD_LIBRARY_PATH", "SSL_CERT_")


def sealed_environment(outer, folder, short):
    """HOME is made in `folder`. `short` is a folder whose path leaves room for a socket's name."""
    home = folder / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    return {name: value for name, value in outer.items() if name.startswith(KEPT)} | {
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_DATA_HOME": str(home / ".local/share"),
        "TMUX_TMPDIR": short,
        "TMPDIR": short,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "SHELL": "/bin/sh",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{outer['PATH']}",
        "PAW_TEST_MARK": short,
    }
