"""The one place that spawns processes."""

import codecs
import contextlib
import contextvars
import os
import shlex
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

import sh

from git_paw import lifetime
from git_paw.errors import PawError
from git_paw.files import is_dir
from git_paw.libc import checked, libc

Argv = Sequence[str | Path]

PROBE_SECONDS = 60.0
_MFD_CLOEXEC = 1

# What `git rev-parse --local-env-vars` lists. A hook or alias exports them, and they would aim
# every git that we run at that one repository.
GIT_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("ALTERNATE_OBJECT_DIRECTORIES", "COMMON_DIR", "CONFIG", "CONFIG_COUNT"),
        *("CONFIG_PARAMETERS", "DIR", "GRAFT_FILE", "IMPLICIT_WORK_TREE", "INDEX_FILE"),
        *("INTERNAL_SUPER_PREFIX", "NO_REPLACE_OBJECTS", "OBJECT_DIRECTORY", "PREFIX"),
        *("REPLACE_REF_BASE", "SHALLOW_FILE", "WORK_TREE"),
    )
)

# While set, each child of `run` signs in on this descriptor, so that whoever comes after a
# killed command can find the children that outlived it.
journal: contextvars.ContextVar[int | None] = contextvars.ContextVar("journal", default=None)
_pool: contextvars.ContextVar[_Pool | None] = contextvars.ContextVar("pool", default=None)

# sh encodes arguments strictly, which refuses file names that are not UTF-8.
_ENCODING = "git_paw_file_names"
_CODEC = codecs.CodecInfo(
    lambda text, errors="": (os.fsencode(text), len(text)),
    lambda data, errors="": (os.fsdecode(bytes(data)), len(data)),
)
codecs.register(lambda name: _CODEC if name == _ENCODING else None)


class Result(NamedTuple):
    code: int
    out: str
    err: str


class NotInstalled(PawError):
    def __init__(self, program: str) -> None:
        super().__init__(f"{program} is not on PATH", f"Install {program}, then try again.")


class CommandFailed(PawError):
    def __init__(self, argv: Argv, result: Result, how: str = "") -> None:
        said = (result.err or result.out).strip()
        command = shlex.join(map(str, argv))
        how = how or f"failed (exit {result.code})"
        super().__init__(f"`{command}` {how}" + (f":\n{said}" if said else ""))
        self.result = result


class TimedOut(CommandFailed):
    pass


def child_env() -> dict[str, str]:
    """Our environment, less git's repository variables and those of an agent's pane."""
    return {
        name: value
        for name, value in os.environ.items()
        if name not in GIT_REPOSITORY_VARIABLES and not name.startswith("GIT_PAW_")
    }


def own_module(module: str) -> list[str]:
    """The command for a module of this installation. -P keeps the current folder's code out."""
    return [sys.executable, "-P", "-m", module]


def run(
    argv: Argv,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = PROBE_SECONDS,
    ok: Collection[int] | None = (0,),
    pass_fds: Collection[int] = (),
    merge_output: bool = False,
) -> Result:
    """Run to the end, without a terminal. An exit code outside `ok` raises; None takes any."""
    # Files, not pipes: a grandchild that keeps a pipe open would stall us.
    with _buffer() as source, _buffer() as out, _buffer() as err, contextlib.ExitStack() as undo:
        source.write(stdin)
        source.seek(0)
        errors = out if merge_output else err
        with lifetime.undisturbed():  # Or Ctrl-C could leave a child that nobody knows of.
            child = _start(argv, cwd, env, source, out, errors, pass_fds, True)
            undo.callback(_end, child)
        code, late = _wait(child, timeout)
        undo.pop_all()
        out.seek(0)
        err.seek(0)
        result = Result(code, os.fsdecode(out.read()), os.fsdecode(err.read()))
    if late:
        raise TimedOut(argv, result, f"gave no answer in {timeout:.0f} s")
    if ok is not None and code not in ok:
        raise CommandFailed(argv, result)
    return result


def spawn(
    argv: Argv,
    *,
    env: Mapping[str, str] | None = None,
    log: Path = Path(os.devnull),
    pass_fds: Collection[int] = (),
) -> None:
    """Start a process that outlives us."""
    with open(os.devnull, "rb") as source, open(log, "ab") as out, lifetime.undisturbed():
        _start(argv, Path("/"), env, source, out, out, pass_fds, False)


def become(argv: Argv) -> NoReturn:
    """Replace this process, handing over the terminal."""
    sys.stdout.flush()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvpe(argv[0], list(map(str, argv)), child_env())


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline, pause = time.monotonic() + seconds, 0.001
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return True


def end_group(group: int, gone: Callable[[], object]) -> None:
    """TERM first, on which git removes its lock files, then KILL."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
        wait_until(gone, 2)


def parallel[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`work` on each item, in order of result. A failure or Ctrl-C ends the others' children."""
    todo = list(items)
    if len(todo) < 2:
        return [work(item) for item in todo]
    pool = _Pool()
    context = contextvars.copy_context()
    context.run(_pool.set, pool)
    with ThreadPoolExecutor(min(len(todo), (os.process_cpu_count() or 1) + 2)) as threads:
        try:
            with lifetime.undisturbed():
                results = threads.map(lambda item: context.copy().run(work, item), todo)
            return list(results)
        except BaseException:
            pool.abandoned = True
            for child in list(pool.children):
                _end(child)
            raise


class _Pool:
    def __init__(self) -> None:
        self.children: set[Any] = set()
        self.abandoned = False


def _buffer() -> IO[bytes]:
    """In memory where that can be had, so that a full disk cannot cut an answer short."""
    if sys.platform != "linux":
        return tempfile.TemporaryFile()
    # libc's own, as a Python built for old systems, such as conda's, has no os.memfd_create.
    return open(checked(libc.memfd_create(b"git-paw", _MFD_CLOEXEC)), "w+b")


def _start(
    argv: Argv,
    cwd: Path | None,
    env: Mapping[str, str] | None,
    source: IO[bytes],
    out: IO[bytes],
    err: IO[bytes],
    pass_fds: Collection[int],
    sign_in: bool,
) -> Any:
    env = child_env() if env is None else env
    program = shutil.which(argv[0], path=env.get("PATH"))
    if program is None:
        raise NotInstalled(str(argv[0]))
    if cwd and not is_dir(cwd):
        raise PawError(f"the folder {cwd} is missing", "`git paw doctor` says what to do.")
    book = journal.get() if sign_in else None

    def in_child() -> None:
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # sh ignores it in background commands.
        lifetime.restore_signals()
        for descriptor in pass_fds:
            os.set_inheritable(descriptor, True)
        if book is not None:
            with contextlib.suppress(OSError):
                os.write(book, f"{os.getpid()} {time.time()}\n".encode())

    try:
        running: Any = sh.Command(program)(
            *map(str, argv[1:]),
            _cwd=str(cwd) if cwd else None,
            _env=dict(env),
            _in=source,
            _out=out,
            _err=err,
            _bg=True,
            _bg_exc=False,
            _new_session=True,
            _tty_out=False,
            _pass_fds=set(pass_fds),
            _preexec_fn=in_child,
            _encoding=_ENCODING,
        )
        return running.process
    except sh.ForkException as error:
        reason = str(error).strip().splitlines()[-1].strip()
        raise PawError(f"cannot run {program}: {reason}") from None


def _wait(child: Any, timeout: float | None) -> tuple[int, bool]:
    """The exit code, and whether time ran out. sh's own timeout leaves grandchildren alive."""
    late = threading.Event()

    def expire() -> None:
        late.set()
        _end(child)

    timer = threading.Timer(timeout or 0, expire)
    timer.daemon = True
    pool = _pool.get() or _Pool()
    pool.children.add(child)
    try:
        if pool.abandoned:
            _end(child)
        if timeout is not None:
            with lifetime.undisturbed():
                timer.start()
        return child.wait(), late.is_set()
    finally:
        timer.cancel()
        pool.children.discard(child)


def _end(child: Any) -> None:
    end_group(child.pid, lambda: not child.is_alive()[0])
