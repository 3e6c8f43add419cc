import io

from git_paw.steps import Reporter


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_pass_is_plain_lines_and_one_verdict():
    out = io.StringIO()
    reporter = Reporter(out)
    reporter.step("one")
    reporter.step("two")
    report = reporter.ok()
    assert out.getvalue() == "selftest: one\nselftest: two\nselftest: ok\n"
    assert [(s["name"], s["status"]) for s in report["steps"]] == [("one", "ok"), ("two", "ok")]
    assert (report["status"], report["error"], report["remedy"]) == ("ok", None, None)


def test_a_failure_marks_its_step_and_indents_the_remedy():
    out = io.StringIO()
    reporter = Reporter(out)
    reporter.step("one")
    report = reporter.failed("bad\nthing", "cause \x1b[2J\nremedy")
    assert out.getvalue().splitlines()[1:] == [
        "selftest: FAILED: bad thing",
        "  cause \ufffd[2J",
        "  remedy",
    ]
    assert report["steps"][0]["status"] == "failed"


def test_a_terminal_gains_a_mark_and_a_duration(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    out = Terminal()
    reporter = Reporter(out)
    reporter.step("one")
    reporter.ok()
    assert "\r✓ selftest: one (0." in out.getvalue()
    assert "\x1b" not in out.getvalue()
