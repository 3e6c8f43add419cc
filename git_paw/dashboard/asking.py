"""The dialogs that come before an action."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from git_paw.dashboard import words


class Confirm(ModalScreen[bool]):
    """Only `y` agrees, so that a stray Enter does nothing."""

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(words.plain(self._question, "bold"))
            yield Static(words.keys([("y", "yes"), ("n", "no")], 80))

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if self.is_current:
            self.dismiss(event.key in ("y", "Y"))


class Field(Input):
    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(event.text.splitlines())  # Or all but the first line is dropped.


class Form(ModalScreen[list[str]]):
    """A line for each field. Enter on the last one submits, if the first is filled in."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", priority=True),
        Binding("enter", "go_on", priority=True),
    ]

    def __init__(self, heading: str, fields: list[str], note: str = "") -> None:
        super().__init__()
        self._heading, self._note = heading, note
        self._fields = [Field(placeholder=field, compact=True) for field in fields]

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(words.plain(self._heading, "bold"))
            if self._note:
                yield Static(words.plain(self._note[:300], words.WARN))
            yield from self._fields
            yield Static(words.keys([("enter", "go on"), ("esc", "cancel")], 80))

    def on_mount(self) -> None:
        self.set_focus(self._fields[0])

    def action_go_on(self) -> None:
        """The focus moves at once, so that what is typed ahead reaches the next field."""
        *earlier, last = self._fields
        if self.focused in earlier:
            self.set_focus(self._fields[self._fields.index(self.focused) + 1])
        else:
            last.call_later(self._submit)  # After the keys that it has yet to take in.

    def _submit(self) -> None:
        values = [field.value for field in self._fields]
        if not values[0].strip():
            self.set_focus(self._fields[0])
        elif self.is_current:
            self.dismiss(values)
