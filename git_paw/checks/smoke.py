"""The groups of `doctor --live`, which run the real thing."""

from collections.abc import Iterator

from git_paw.checks import selftest
from git_paw.checks.findings import Finding, Scene, fail, ok, warn
from git_paw.session.starting import gate
from git_paw.steps import Reporter, Step
from git_paw.text import count


def lifecycle(scene: Scene) -> Iterator[Finding]:
    name, report = "session lifecycle", selftest.run(Reporter(None))
    if report["status"] == "ok":
        yield ok(name, _passed(report["steps"], "step"))
    elif report["status"] == "skipped":
        yield warn(name, f"skipped: {report['error']}", report["remedy"] or "")
    else:
        yield fail(name, report["error"] or "", report["remedy"] or "")


def inference(scene: Scene) -> Iterator[Finding]:
    if scene.config.inference.config is None:
        return
    verdict = gate.run(scene.config.inference.config, scene.live)
    if verdict.status != "ok":
        yield fail("gate", verdict.error or "", verdict.remedy or "Check the loopd config.")
    elif len(verdict.steps) == 1:
        yield ok("gate", "the server matches its config; no prompt is sent beside live agents")
    else:
        yield ok("gate", "\n".join([_passed(verdict.steps, "check"), *verdict.notes]))
    if scene.session and (warning := gate.crowding(scene.session, verdict)):
        yield warn("slots", warning, "Give the server more slots (-np), or run fewer agents.")


def _passed(steps: list[Step], noun: str) -> str:
    return f"{count(len(steps), noun)} passed in {sum(step['seconds'] for step in steps):.2f} s"
