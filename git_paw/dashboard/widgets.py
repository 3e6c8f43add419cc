"""The parts of the screen. Each draws ready-made lines, so no markup is ever read."""

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

_CHOSEN = Style(bgcolor="#2f3a5c", bold=True)


class Lines(ScrollView, can_focus=False):
    """Lines that are cut at the edge, and scroll up and down."""

    def __init__(self, name: str) -> None:
        super().__init__(id=name)
        self.lines: list[Text] = []
        self._chosen: int | None = None
        self._follow = False
        self._away = False  # The user has scrolled up from the end.

    class Clicked(Message):
        def __init__(self, index: int, twice: bool) -> None:
            super().__init__()
            self.index, self.twice = index, twice

    def show(self, lines: list[Text], *, follow: bool = False, chosen: int | None = None) -> None:
        """With `follow` it stays at the end, unless the user has scrolled away."""
        if (lines, chosen) == (self.lines, self._chosen):
            return
        moved, resized = chosen != self._chosen, len(lines) != len(self.lines)
        self.lines, self._chosen, self._follow = lines, chosen, follow
        self.virtual_size = Size(0, len(lines))
        self.refresh(layout=resized)
        self.on_resize()
        if chosen is not None and moved:
            self.scroll_to_region(Region(0, chosen, 1, 1), animate=False)

    def clear(self) -> None:
        self.show([])
        self.scroll_home(animate=False, immediate=True)
        self._away = False

    def on_resize(self) -> None:
        if self._follow and not self._away:
            self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True, force=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._away = new_value < self.max_scroll_y

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        style = self.rich_style + (_CHOSEN if index == self._chosen else None)
        line = Text().append_text(self.lines[index]) if index < len(self.lines) else Text()
        line.truncate(width, overflow="ellipsis", pad=True)
        return Strip(line.render(self.app.console)).apply_style(style)

    def on_click(self, event: events.Click) -> None:
        index = event.y + self.scroll_offset.y
        if self._chosen is not None and index < len(self.lines):
            self.post_message(self.Clicked(index, event.chain > 1))
