"""A text being edited. Textual's `TextArea` does the editing; a pane shows the text."""

from __future__ import annotations

from textual.widgets import TextArea

from lotus_tui.tui.terminal.entry import run_binding
from lotus_tui.tui.terminal.keyboard import Press

Place = tuple[int, int]
_PAGE = 12


class TextEditor:
    def __init__(self, text: str) -> None:
        self.widget = TextArea(text, soft_wrap=False)
        self.widget.display = False
        self.widget.cursor_blink = False

    @property
    def text(self) -> str:
        return self.widget.text

    @property
    def lines(self) -> list[str]:
        return self.widget.document.lines

    @property
    def cursor(self) -> Place:
        return self.widget.cursor_location

    @property
    def selection(self) -> tuple[Place, Place]:
        return min(self.widget.selection), max(self.widget.selection)

    def go_to(self, row: int, column: int) -> None:
        self.widget.move_cursor(self.widget.clamp_visitable((max(0, row), max(0, column))))

    async def take(self, press: Press) -> None:
        row, column = self.cursor
        line = self.lines[row]
        indent = line[: min(column, len(line) - len(line.lstrip()))]
        pasted = press.text.replace("\r\n", "\n").replace("\r", "\n")
        if text := {"enter": f"\n{indent}", "tab": "  "}.get(press.key, pasted):
            self.widget.replace(text, *self.selection, maintain_selection_offset=False)
        elif press.key in ("pageup", "pagedown"):
            self.go_to(row + (_PAGE if press.key == "pagedown" else -_PAGE), column)
        else:
            await run_binding(self.widget, press.key)
