"""The line being typed. Textual's `Input` does the editing; whoever asks shows the text."""

from __future__ import annotations

from rich.cells import cell_len
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from lotus_tui.tui.terminal.keyboard import Press
from lotus_tui.tui.terminal.lines import Line, fitted, shown


async def run_binding(widget: Widget, key: str) -> None:
    """Do what a Textual widget does on `key`, now rather than by message, to keep keys in order."""
    for binding in Binding.make_bindings(widget.BINDINGS):
        if binding.key == key:
            await widget.run_action(binding.action)


class Entry:
    def __init__(self) -> None:
        self.widget = Input()
        self.widget.display = False
        self.widget.cursor_blink = False

    @property
    def text(self) -> str:
        return self.widget.value

    @property
    def is_at_end(self) -> bool:
        return self.widget.cursor_position == len(self.text)

    def start(self, text: str = "", *, selected: bool = False) -> None:
        """With `selected`, typing replaces the text and an arrow keeps it."""
        self.widget.value = text
        self.widget.cursor_position = len(text)
        if selected:
            self.widget.select_all()

    async def take(self, press: Press) -> None:
        if press.text:
            self.widget.replace(" ".join(press.text.splitlines()), *self.widget.selection)
        else:
            await run_binding(self.widget, press.key)

    def line(self, width: int, completion: str = "") -> Line:
        """The text with its caret, scrolled so that the caret is in view."""
        start, stop = sorted(self.widget.selection)
        stop += start == stop
        text = f"{self.text} "
        before = shown(text[max(0, start - width) : start])
        while before and cell_len(before) > width - 2:
            before = before[1:]
        pieces = [(before, "field"), (text[start:stop], "field caret"), (text[stop:-1], "field")]
        if completion and start == len(self.text):
            pieces[1:] = [(completion[0], "field caret"), (f"{completion[1:]} →", "field muted")]
        return fitted(pieces, width, (" ", "field"))
