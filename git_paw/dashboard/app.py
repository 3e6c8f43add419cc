"""The dashboard's screen and keys."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from git_paw.dashboard import words
from git_paw.dashboard.asking import Confirm, Form
from git_paw.dashboard.board import Row
from git_paw.dashboard.feed import Feed, View
from git_paw.dashboard.jobs import Job
from git_paw.dashboard.widgets import Lines
from git_paw.errors import PawError, explained
from git_paw.git.repo import Repo
from git_paw.session.starting import windows
from git_paw.session.state.mail import USER
from git_paw.session.talking import steering, verbs
from git_paw.text import printable

_KEYS = [
    *(("enter", "jump"), ("d", "diff"), ("l", "log"), ("s", "send"), ("t", "tell")),
    *(("a", "add"), ("m", "merge"), ("x", "remove"), ("q", "quit")),
]
_ACTIONS = [
    *(("up,k", "move(-1)"), ("down,j", "move(1)"), ("home", "move(-99)"), ("end", "move(99)")),
    *(("pageup", "page(-1)"), ("pagedown,space", "page(1)"), ("enter", "jump")),
    *(("d", "view('diff')"), ("l", "view('log')"), ("o", "view('output')")),
    *(("escape", "view('screen')"), ("s", "send"), ("t", "tell"), ("a", "add")),
    *(("m", "merge"), ("x", "remove"), ("q", "quit")),
]
_JOBS_KEPT = 5


class Changed(events.Event):
    pass


class Dashboard(App[bool]):
    """Its result is whether the user has jumped to a pane from outside tmux."""

    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    VERTICAL_BREAKPOINTS = [(0, "short"), (18, "tall")]  # noqa: RUF012
    # With priority, a key is dealt with before the next is read. Without it, text that is typed
    # ahead of a dialog would be taken for more of these keys.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(keys, action, priority=True) for keys, action in _ACTIONS),
        Binding("ctrl+c", "interrupt", priority=True),
    ]

    def __init__(self, repo: Repo) -> None:
        super().__init__()
        self.title = "git paw dashboard"
        self._repo = repo
        self.feed = Feed(repo, lambda: self.post_message(Changed()))
        self._shown: tuple[View, str | None] | None = None

    def compose(self) -> ComposeResult:
        yield from (Static(id="title"), Static(id="heading"), Lines("agents"))
        yield from (Static(id="rule"), Static(id="details"), Lines("main"))
        yield from (Static(id="log-rule"), Lines("log"), Static(id="keys"))

    def on_mount(self) -> None:
        self.feed.start()

    def on_resize(self) -> None:
        self.post_message(Changed())

    def on_changed(self) -> None:
        feed, width = self.feed, self.size.width
        if not self.screen_stack or not self.screen_stack[0].query("#keys"):
            return  # Not built yet, or on its way out.
        board, work, row = feed.board, feed.work, feed.row
        rows = board.rows if board else []
        self.screen_stack[0].set_class(feed.view == "log", "log")
        self._set(
            "title",
            words.title(board, work) if board else words.plain("git-paw", "bold"),
        )
        heading, *lines = words.table(rows, work, width - 2)
        self._set("heading", heading)
        self._lines("agents").show(lines, chosen=rows.index(row) if row in rows else None)
        details = words.details(row, work) if row else []
        self._set("details", Text("\n").join(details if feed.view != "output" else []))
        self._show_main(row, width)
        self._set("log-rule", words.rule(words.plain("messages"), width))
        recent = [*words.said(entry, width) for entry in feed.log]
        self._lines("log").show(recent or [words.plain("None yet.", words.DIM)], follow=True)
        self._set("keys", words.keys(_KEYS + [("o", "output")] * bool(feed.jobs), width - 1))

    def on_lines_clicked(self, click: Lines.Clicked) -> None:
        self._choose(click.index)
        if click.twice:
            self.action_jump()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """An open dialog gets these keys as text."""
        return len(self.screen_stack) == 1 or action not in {a.split("(")[0] for _, a in _ACTIONS}

    def action_interrupt(self) -> None:
        self.exit()

    def action_move(self, by: int) -> None:
        rows, row = self._rows(), self.feed.row
        self._choose((rows.index(row) if row in rows else 0) + by)

    def action_page(self, by: int) -> None:
        main = self._lines("main")
        main.scroll_relative(y=by * max(main.size.height - 1, 1), animate=False)

    def action_view(self, view: View) -> None:
        self.feed.look_at(self.feed.chosen, "screen" if view == self.feed.view else view)

    def action_jump(self) -> None:
        if (row := self.feed.row) and (board := self.feed.board):

            def jump() -> None:
                if not windows.show_pane(board.session, row.name):
                    self.call_from_thread(self.exit, True)

            self._do(jump)

    async def action_send(self) -> None:
        if row := self.feed.row:

            def send(text: str) -> str:
                steering.send(self._repo, row.branch, text)
                return f"Sent to {row.branch}."

            await self._write(Form(f"Type at the prompt of {row.branch}", ["Text"]), send)

    async def action_tell(self) -> None:
        if row := self.feed.row:
            question = row.question or ""
            form = Form(
                f"Leave mail for {row.branch}", ["Answer" if question else "Text"], question
            )
            await self._write(
                form, lambda text: verbs.tell(self._repo, USER, row.branch, text).summary
            )

    async def action_add(self) -> None:
        def add(values: list[str] | None) -> None:
            if values:
                prompt = [f"--prompt={values[1]}"] if values[1].strip() else []
                self._run("add", *prompt, "--", values[0].strip())

        await self.push_screen(Form("Add an agent", ["Branch", "First prompt, if any"]), add)

    async def action_merge(self) -> None:
        await self._confirm("merge", "Test and merge {}?")

    async def action_remove(self) -> None:
        await self._confirm("remove", "End {} and remove its worktree?")

    def _show_main(self, row: Row | None, width: int) -> None:
        feed, view = self.feed, self.feed.view
        heading = words.plain(f"{row.branch} · {view}" if row else "", "bold")
        if feed.problem:
            heading, lines = words.plain("error", words.BAD), words.block(feed.problem)
        elif view == "log":
            heading = words.plain("messages", "bold")
            lines = [*words.said(each, width, whole=True) for each in feed.log]
        elif view == "output":
            heading = words.plain("output · esc goes back", "bold")
            lines = [*words.job(job) for job in feed.jobs]
        else:
            lines = feed.content(row, view) if row else []
        if feed.problem or view in ("log", "output"):
            lines = [*line.wrap(self.console, max(width - 2, 9)) for line in lines]
        self._set("rule", words.rule(heading, width))
        main = self._lines("main")
        if self._shown != (view, feed.chosen):
            self._shown = view, feed.chosen
            main.clear()
        main.show(lines, follow=view != "diff")

    def _rows(self) -> list[Row]:
        return self.feed.board.rows if self.feed.board else []

    def _choose(self, index: int) -> None:
        if rows := self._rows():
            view: View = "diff" if self.feed.view == "diff" else "screen"
            self.feed.look_at(rows[max(min(index, len(rows) - 1), 0)].name, view)

    def _set(self, name: str, text: Text) -> None:
        widget = self.screen_stack[0].get_child_by_id(name, Static)
        if widget.content != text:
            widget.update(text)
            widget.styles.height = None if text else 0

    def _lines(self, name: str) -> Lines:
        return self.screen_stack[0].get_child_by_id(name, Lines)

    async def _write(self, form: Form, deliver: Callable[[str], str]) -> None:
        await self.push_screen(
            form, lambda values: self._do(lambda: deliver(values[0])) if values else None
        )

    async def _confirm(self, command: str, question: str) -> None:
        if (row := self.feed.row) and row.agent:
            await self.push_screen(
                Confirm(question.format(row.branch)),
                lambda yes: self._run(command, "--", row.branch) if yes else None,
            )

    def _run(self, *arguments: str) -> None:
        def run() -> None:
            jobs = [*self.feed.jobs, Job(self._repo, *arguments)]
            self.feed.jobs = [j for j in jobs if j.code is None or j in jobs[-_JOBS_KEPT:]]
            self.feed.look_at(self.feed.chosen, "output")

        self._do(run)

    def _do(self, work: Callable[[], str | None]) -> None:
        """Off the screen's thread. The outcome is a notice."""

        def run() -> None:
            try:
                if outcome := work():
                    self.notify(printable(outcome), markup=False, timeout=2)
            except (PawError, OSError) as error:
                self.notify(printable(explained(error)), severity="error", markup=False, timeout=10)

        self.run_worker(run, thread=True)
