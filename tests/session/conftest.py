import shutil

import pytest

from tests.support.project import program, run

# In place of git and tmux: before call number $AT, or the first like $LIKE, signal git-paw.
SABOTAGE = """
if [ -n "$SIGNAL" ] && [ "$PPID" = "$(cat "$CALLS.pid")" ]; then
    echo >> "$CALLS"
    case "$*" in *"${LIKE:-no such call}"*) AT=0 ;; esac
    [ "$(wc -l < "$CALLS")" -lt "${AT:-999}" ] || kill -s "$SIGNAL" "$PPID"
fi
exec "$REAL" "$@"
"""


@pytest.fixture
def sabotaged(tmp_path):
    """Runs a command that is signalled as it calls git or tmux, and at each call after that."""
    for name in ("git", "tmux"):
        program(name, SABOTAGE)

    def paw(project, arguments, number, **when):
        (tmp_path / "calls").write_text("")
        env = {"CALLS": str(tmp_path / "calls"), "SIGNAL": number.name[3:], **when}
        script = 'echo $$ > "$CALLS.pid"; exec git-paw "$@"'
        return run("sh", "-c", script, "sh", *arguments, cwd=project.root, env=env, code=None)

    return paw


@pytest.fixture
def mounting():
    """Runs a script whose mounts nobody else sees, and returns its output."""
    private = ("unshare", "-rm", "sh", "-ec")
    trial = "mount -t tmpfs tmpfs ."
    if not shutil.which("unshare") or run(*private, trial, code=None).returncode:
        pytest.skip("no file system can be mounted here")
    return lambda script, **options: run(*private, script, **options).stdout
