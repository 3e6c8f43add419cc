"""The dashboard's lines. Outside text enters only through `plain`, and is never parsed."""

import re
import time
from collections import Counter

from rich.cells import cell_len
from rich.text import Text

from git_paw.dashboard.board import Board, Row
from git_paw.dashboard.jobs import Job
from git_paw.dashboard.talk import Said
from git_paw.dashboard.work import Work
from git_paw.text import count, one_line, patch_lines, printable

DIM, ACCENT, GOOD, WARN, BAD = "#8b93a7", "#7aa2f7", "#9ece6a", "#e0af68", "#f7768e"
MAX_LINES = 5000

_MARKS = {
    "starting": ("◌", DIM),
    "working": ("●", GOOD),
    "running": ("●", ACCENT),
    "waiting": ("▲", f"bold {WARN}"),
    "idle": ("○", ""),
    "exited": ("×", BAD),
    "stopped": ("■", DIM),
}
_KINDS = {"done": GOOD, "merged": GOOD, "verified": GOOD, "feedback": BAD}
_KINDS |= {"blocked": WARN, "needs": WARN, "question": WARN, "landed": ACCENT, "returned": BAD}
_PATCH = {"header": "bold", "@": ACCENT, "+": GOOD, "-": BAD}
_HEADINGS = ("AGENT", "CLI", "STATE", "REPORT", "DIFF", "CONFLICTS")


def plain(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def block(text: str, style: str = "") -> list[Text]:
    return [plain(line.expandtabs(4), style) for line in printable(text).split("\n")]


def title(board: Board, work: Work) -> Text:
    """What needs the user comes first, where a narrow window does not cut it."""
    rows = [row for row in board.rows if row.agent]
    states = Counter(row.state for row in rows)
    done = sum(1 for row in rows if row.report and row.report.status in ("done", "landed"))
    questions = sum(1 for row in rows if row.question)
    parts = [plain(board.session.name, f"bold {ACCENT}")]
    if board.status != "active":
        parts.append(plain(board.status, WARN))
    for number, words, style in (
        (states["waiting"], f"{states['waiting']} waiting", f"bold {WARN}"),
        (questions, count(questions, "question"), WARN),
        (len(work.conflicts), count(len(work.conflicts), "conflict"), BAD),
        (states["exited"], f"{states['exited']} exited", BAD),
        (True, f"{done} of {len(rows)} done", ""),
    ):
        if number:
            parts.append(plain(words, style))
    return Text.assemble((" · ", DIM)).join(parts)


def table(rows: list[Row], work: Work, width: int) -> list[Text]:
    """A heading, then a line for each row. Columns give way as the window narrows."""
    cells = [[plain(heading, DIM) for heading in _HEADINGS]]
    cells += [_cells(row, work) for row in rows]
    if width < 70:
        cells = [[line[0], *line[2:]] for line in cells]
    if width < 58:  # A mark stands for the conflicts, and the details name them.
        marks = [plain(""), *(plain("!" * bool(line[-1]), f"bold {BAD}") for line in cells[1:])]
        cells = [[*line[: 3 if width < 46 else 4], m] for line, m in zip(cells, marks, strict=True)]
    widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*cells, strict=True)]
    gap = 2 if width >= 58 else 1
    widths[1:-1] = [min(each, 14) for each in widths[1:-1]]
    room = width - sum(widths[1:-1]) - gap * (len(widths) - 1)
    widths[0] = max(min(widths[0], room - min(widths[-1] or 1, 14)), 6)
    widths[-1] = max(room - widths[0], 1)
    for line in cells:
        if len(name := line[0].plain) > widths[0]:  # Branches tend to differ at their ends.
            kept = widths[0] // 3
            line[0].plain = f"{name[:kept]}…{name[kept + 1 - widths[0] :]}"
        for cell, own in zip(line, widths, strict=True):
            cell.truncate(own, overflow="ellipsis", pad=True)
    return [Text(" " * gap).join(line) for line in cells]


def details(row: Row, work: Work) -> list[Text]:
    """What the table has no room for."""
    found = []
    if row.question:
        found.append(("asks", WARN, row.question))
    if row.report and row.report.message:
        status = row.report.status
        label = "reported" if status in ("landed", "returned") else status
        found.append((label, _KINDS.get(label, DIM), row.report.message))
    if against := work.against(row.branch):
        listed = "; ".join(f"{other}: {', '.join(files)}" for other, files in against.items())
        found.append(("conflicts with", BAD, listed))
    if row.branch in work.problems:
        found.append(("not checked:", WARN, work.problems[row.branch]))
    return [Text.assemble((label, style), " ", plain(words)) for label, style, words in found]


def said(entry: Said, width: int, *, whole: bool = False) -> list[Text]:
    clock = time.strftime("%H:%M ", time.localtime(entry.when)) if whole or width >= 58 else ""
    line = Text.assemble((clock, DIM), plain(entry.sender, ACCENT))
    if entry.to and (whole or width >= 58):
        line.append_text(plain(f" → {entry.to}", DIM))
    line.append_text(plain(f" {entry.kind} ", _KINDS.get(entry.kind, DIM)))
    if not whole:
        return [line.append_text(plain(" ".join(entry.words.split())))]
    return [line, *(Text("  ").append_text(each) for each in block(entry.words) if entry.words)]


def patch(text: str) -> list[Text]:
    lines: list[Text] = []
    for line, kind in patch_lines(text):
        if len(lines) == MAX_LINES:
            return [*lines, plain("Cut here. `git paw diff` shows it all.", DIM)]
        if kind == "header":
            if line.startswith(("index ", "--- ", "+++ ")):
                continue  # The first line has said it, and the window is small.
            line = re.sub(r"^diff --git a/(.+) b/\1$", r"\1", line)
        lines.append(plain(line[:500].expandtabs(4), _PATCH.get(kind, "")))
    return lines or [plain("No changes.", DIM)]


def job(run: Job) -> list[Text]:
    ending = {None: plain("running…", DIM), 0: plain("finished", GOOD)}
    output = block(run.output) if run.output else []
    last = ending.get(run.code, plain(f"failed (exit {run.code})", BAD))
    return [plain(f"$ git paw {run.title}", ACCENT), *output, last]


def rule(heading: Text, width: int) -> Text:
    line = Text.assemble(("─ ", DIM), heading, (" " + "─" * width, DIM))
    line.truncate(width)
    return line


def keys(pairs: list[tuple[str, str]], width: int) -> Text:
    """Closer together, where that saves a line."""
    wide, close = (_key_lines(pairs, width, gap) for gap in ("  ", " "))
    return Text("\n").join(close if len(close) < len(wide) else wide)


def _key_lines(pairs: list[tuple[str, str]], width: int, gap: str) -> list[Text]:
    lines = [Text()]
    for key, does in pairs:
        item = Text.assemble((key, f"bold {ACCENT}"), (f" {does}", DIM))
        if lines[-1] and len(lines[-1]) + len(item) + len(gap) > width:
            lines.append(Text())
        lines[-1].append(gap * bool(lines[-1])).append_text(item)
    return lines


def _cells(row: Row, work: Work) -> list[Text]:
    mark, style = _MARKS[row.state]
    code = "" if row.exit_code is None else f" {row.exit_code}"
    report = row.report.status if row.report else ""
    size = plain("")
    if (stat := work.sizes.get(row.branch)) and stat.files:
        size = Text.assemble((f"+{stat.insertions}", GOOD), " ", (f"-{stat.deletions}", BAD))
    return [
        plain(row.branch, "" if row.agent else "italic"),
        plain(row.cli, DIM),
        plain("▲ check pane", WARN)
        if row.check_pane
        else plain(f"{mark} {row.state}{code}", style),
        plain("asks", f"bold {WARN}") if row.question else plain(report, _KINDS.get(report, DIM)),
        size,
        plain(", ".join(work.against(row.branch)), BAD),
    ]
