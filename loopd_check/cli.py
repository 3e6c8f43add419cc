"""The `loopd` command. Each command imports what it needs, so that help stays quick."""

import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn
lazy from importlib.metadata import version

import typer
from typer.core import TyperArgument, TyperCommand

from git_paw.steps import Report, fill_closed_streams, to_json
from loopd_check.errors import InputError, LoopdError
lazy from loopd_check.config import Endpoint
lazy from loopd_check.gate import INTERRUPTED, complain, gate
lazy from loopd_check.pin import pin, write_new

app = typer.Typer(
    name="loopd",
    description="Prove that a local inference server is fit for agents, before they start.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) <= 86400:
            return float(text)
    raise typer.BadParameter("give 0 to 86400 seconds.")


ConfigPath = Annotated[
    Path, typer.Option("--config", metavar="PATH", help="The config that `loopd init` wrote.")
]
Deep = Annotated[
    bool,
    typer.Option(
        "--deep", help="Also try a tool result, thinking, parallel calls and a long conversation."
    ),
]
Tools = Annotated[
    Path | None,
    typer.Option(
        "--tools", metavar="FILE", help="Also send these JSON tool schemas; name a rejected one."
    ),
]
Wait = Annotated[
    float | None,
    typer.Option(
        "--wait",
        metavar="SECONDS",
        parser=_seconds,
        help="How long the server may take to start and load. Without this, a loading server "
        "gets 120 seconds and an absent one fails at once.",
    ),
]


def _version(asked: bool) -> None:
    if asked:
        print(f"loopd {version('git-paw')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def selftest(
    config: ConfigPath,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
    deep: Deep = False,
    tools: Tools = None,
    wait: Wait = None,
    identity_only: Annotated[
        bool,
        typer.Option(
            "--identity-only",
            help="Run only the first check. It sends no prompt, so it evicts no agent's cache.",
        ),
    ] = False,
) -> None:
    """Check the server's identity, tool calls and cache."""
    if identity_only and (deep or tools):
        raise typer.BadParameter("--identity-only goes with neither --deep nor --tools.")
    verdict = gate(config, wait, deep, tools, identity_only)
    if as_json:
        _print(f"{to_json(verdict)}\n")
    _exit_unless_ok(verdict)


class _Run(TyperCommand):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):  # Its help would name a Python type.
                parameter.display_type_rich = lambda ctx: None  # type: ignore[method-assign]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """typer would put braces around the command, which reads as a set of choices."""
        return ["--config PATH [OPTIONS] -- COMMAND..."]


@app.command(
    cls=_Run, options_metavar="[OPTIONS] --", context_settings={"allow_interspersed_args": False}
)
def run(
    config: ConfigPath,
    command: Annotated[
        list[str], typer.Argument(metavar="COMMAND", help="What to start after a pass.")
    ],
    deep: Deep = False,
    tools: Tools = None,
    wait: Wait = None,
) -> None:
    """Start a command only if the selftest passes."""
    _exit_unless_ok(gate(config, wait, deep, tools))
    # Python ignores these two, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        _fail(InputError(f"cannot start {command[0]!r}: {reason}", "Check its name, and PATH."))


@app.command()
def init(
    socket: Annotated[
        Path | None, typer.Option("--socket", metavar="PATH", help="The server's unix socket.")
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Its address, such as http://127.0.0.1:8080."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="NAME", help="The model, where the server has several."),
    ] = None,
    api_key_env: Annotated[
        str | None,
        typer.Option("--api-key-env", metavar="NAME", help="The variable that holds the API key."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", metavar="PATH", help="Write a new file; never overwrites."),
    ] = None,
    wait: Wait = None,
) -> None:
    """Print a config pinned to what a running server reports."""
    if (socket is None) == (url is None):
        raise typer.BadParameter("give either --socket or --url.")
    try:
        path = str(Path(os.path.expanduser(socket)).absolute()) if socket else None
        endpoint = Endpoint(path, url, model or None, api_key_env)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.") from None
    try:
        text = pin(endpoint, wait)
        if output:
            write_new(output, text)
            print(f"Wrote {output}", file=sys.stderr)
        else:
            _print(text)
    except LoopdError as error:
        _fail(error)


def _print(text: str) -> None:
    try:
        # Its own buffer, so that Python does not try the write again as it exits.
        with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
            out.write(text)
    except OSError as error:
        _fail(InputError(f"cannot write to standard output: {error.strerror}"))


def _exit_unless_ok(report: Report) -> None:
    if report["status"] != "ok":
        raise typer.Exit(130 if report["error"] == INTERRUPTED else 1)


def _fail(error: LoopdError) -> NoReturn:
    complain(error)
    raise typer.Exit(1)


def main() -> None:
    # httpx spends half of its import time on its own command line, unless that is missing.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    fill_closed_streams()
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:  # As Ctrl-C: it gets a verdict.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    app(prog_name="loopd")
