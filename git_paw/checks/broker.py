"""Doctor's Broker group."""

import ipaddress
from collections.abc import Iterator

from git_paw.broker import listener
from git_paw.broker.client import Client
from git_paw.checks.findings import Finding, Scene, fail, from_error, ok, warn
from git_paw.daemon.edits import POLL_SECONDS, polled_file
from git_paw.errors import PawError
from git_paw.files import read_optional
from git_paw.git.repo import Repo
from git_paw.session.state import keeper, record
from git_paw.text import count


def check(scene: Scene) -> Iterator[Finding]:
    repo, config, session, live, _ = scene
    if repo and session and session.broker_url and live and live.running:
        yield _running(repo, session.broker_url)
    elif not config.broker.enabled:
        yield ok("broker", "turned off")
    else:
        yield _can_listen(config.broker.bind, config.broker.port)
    if repo and live and live.running and keeper.is_running(repo):
        yield _watching(repo)
    if config.broker.enabled and not _is_loopback(config.broker.bind):
        detail = f"{config.broker.bind} is open to the network, with the token sent unencrypted"
        yield warn("address", detail, 'Set bind = "127.0.0.1" under [broker].')


def _running(repo: Repo, url: str) -> Finding:
    log = f"Its log is {keeper.log_path(repo)}"
    if not keeper.is_running(repo):
        return fail("broker", "it is not running", f"`git paw start` brings it back.\n{log}")
    try:
        status = Client(url, record.token_file(repo).read_text()).status()
    except PawError as error:
        return fail("broker", error.cause, f"Run `git paw stop`, then `git paw start`.\n{log}")
    if status["restarts"]:
        return warn("broker", f"it died and came back {count(status['restarts'], 'time')}", log)
    return ok("broker", f"{url}, with {count(len(status['agents']), 'agent')}")


def _watching(repo: Repo) -> Finding:
    polled = (read_optional(polled_file(repo)) or b"").decode().split()
    if not polled:
        return ok("file watches", "conflicts are seen as they are made")
    return warn(
        "file watches",
        f"none are left, so {', '.join(polled)} will be polled every {POLL_SECONDS:.0f} s",
        "Raise the sysctls fs.inotify.max_user_watches and max_user_instances.",
    )


def _can_listen(host: str, port: int) -> Finding:
    try:
        listener.listen(host, port).close()
    except PawError as error:
        return from_error("broker", error)
    return ok("broker", f"can listen on {host}" + (f":{port}" if port else ""))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
