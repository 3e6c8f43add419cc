"""A fuzzy picker, drawn below the shell's prompt. Only the rows on show are formatted."""

import os
import sys
from collections.abc import Callable, Iterable

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.output import ColorDepth, create_output

from git_paw.cli import render
from git_paw.errors import PawError
from git_paw.text import one_line

ROWS = 10
_DIM = "fg:ansibrightblack"


def pick(title: str, items: dict[str, str], new: Callable[[str], str] | None = None) -> list[str]:
    """One of `items`, which maps each name to a note.

    With `new`, several can be chosen and others typed. It gives such a name's note, or raises.
    """
    picker = _Picker(items, new)
    line = BufferControl(picker.query, [BeforeInput(f"{one_line(title)}: ", "bold")])
    rows = Window(FormattedTextControl(picker.draw), dont_extend_height=True, wrap_lines=True)
    app: Application[list[str]] = Application(
        Layout(HSplit([Window(line, height=1), rows])),
        key_bindings=picker.keys(),
        erase_when_done=True,
        color_depth=ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None,
        output=create_output(sys.stderr),
    )
    app.ttimeoutlen = 0.1  # Until Esc counts as a key of its own.
    chosen = app.run()
    if not chosen:
        raise PawError("cancelled; nothing was changed")
    render.show([[render.Styled(f"{title}: ", "bold"), ", ".join(chosen)]], sys.stderr)
    return chosen


def matches(query: str, names: Iterable[str]) -> list[str]:
    """The names that hold the query's letters in order: the exact one, then the tightest."""
    wanted, ranked = query.lower(), []
    for name in names:
        text = name.lower()
        if wanted in text:
            ranked.append(((name != query, 0, len(name) if query else 0), name))
            continue
        at = -1
        for letter in wanted:
            if (at := text.find(letter, at + 1)) < 0:
                break
        else:
            ranked.append(((True, at - text.find(wanted[0]), len(name)), name))
    return [name for _, name in sorted(ranked, key=lambda item: item[0])]


class _Picker:
    def __init__(self, items: dict[str, str], new: Callable[[str], str] | None) -> None:
        self.items, self.new = dict(items), new
        self.chosen: list[str] = []
        self.query = Buffer(multiline=False, on_text_changed=lambda _: self.search())
        self.search()

    def search(self) -> None:
        query = self.query.text.strip()
        self.rows, self.at, self.typed, self.problem = matches(query, self.items), 0, "", ""
        if self.new and query and query not in self.items:
            try:
                self.typed = self.new(query)
            except PawError as error:
                self.problem = error.cause
                return
            # A name with a slash is being spelt out, and a loose match would be another branch.
            if self.rows and ("/" not in query or query.lower() in self.rows[0].lower()):
                self.at = 1
            self.rows.insert(0, query)

    def move(self, steps: int) -> None:
        self.at = max(0, min(self.at + steps, len(self.rows) - 1))

    def toggle(self, name: str) -> None:
        if name in self.chosen:
            self.chosen.remove(name)
        else:
            self.chosen.append(name)
        if name not in self.items:
            self.items = {name: self.typed} | self.items
        if self.query.text:
            self.query.text = ""
            self.at = self.rows.index(name)

    def choose(self, event: KeyPressEvent) -> None:
        """Tab and Space take the marked row. A comma takes the name as typed, as in a list."""
        if event.data == ",":
            if self.query.text in self.rows:
                self.toggle(self.query.text)
        elif self.rows and [press.data for press in event.previous_key_sequence] != [","]:
            self.toggle(self.rows[self.at])

    def finish(self, event: KeyPressEvent) -> None:
        here = self.rows[self.at : self.at + 1]
        if self.chosen and not self.query.text:
            event.app.exit(result=self.chosen)
        elif here:
            event.app.exit(result=list(dict.fromkeys(self.chosen + here)))

    def keys(self) -> KeyBindings:
        keys = KeyBindings()
        moves = {"up": -1, "c-p": -1, "down": 1, "c-n": 1, "pageup": -ROWS, "pagedown": ROWS}
        for key in moves:
            keys.add(key)(lambda event: self.move(moves[event.key_sequence[0].key]))
        keys.add("enter")(self.finish)
        keys.add("escape", eager=True)(lambda event: event.app.exit(result=[]))
        keys.add("c-d")(lambda event: event.app.exit(result=[]))
        keys.add("c-c")(lambda event: event.app.exit(exception=KeyboardInterrupt))
        if self.new:
            for key in ("tab", " ", ","):
                keys.add(key)(self.choose)
        return keys

    def draw(self) -> StyleAndTextTuples:
        first = max(0, min(self.at - ROWS // 2, len(self.rows) - ROWS))
        shown = self.rows[first : first + ROWS]
        width = max((len(name) for name in shown if self.items.get(name)), default=0)
        text: StyleAndTextTuples = []
        for index, name in enumerate(shown, first):
            box = "" if not self.new else "[x] " if name in self.chosen else "[ ] "
            mark, style = ("> ", "bold fg:ansicyan") if index == self.at else ("  ", "")
            text.append((style, f"{mark}{box}{one_line(name):{width}}"))
            text.append((_DIM, f"  {one_line(self.items.get(name, self.typed))}\n"))
        if len(self.rows) > ROWS:
            text.append((_DIM, f"  {first + 1}-{first + ROWS} of {len(self.rows)}\n"))
        if self.problem:
            text.append(("fg:ansiyellow", f"  {one_line(self.problem)}\n"))
        elif not self.rows and self.query.text:
            text.append(("fg:ansiyellow", "  Nothing matches\n"))
        if self.chosen:
            text.append(("", f"Chosen: {one_line(', '.join(self.chosen))}\n"))
        if not self.new:
            return [*text, (_DIM, "Type to search. Enter: choose. Esc: cancel.")]
        lead = "Type a name, old or new" if self.items else "Type a new name"
        return [*text, (_DIM, f"{lead}. Tab: add one more. Enter: done. Esc: cancel.")]
