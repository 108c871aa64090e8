"""A list with a cursor. Rows are made only when in view, so it can hold millions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual import events

from lotus_tui.tui.shell.pane import WHEEL_ROWS, Pane
from lotus_tui.tui.terminal.keyboard import Press
from lotus_tui.tui.terminal.lines import Line, fitted, styled

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench


class RowsPane(Pane):
    header_rows = 0

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.cursor = 0
        self.top = 0

    @property
    def count(self) -> int:
        raise NotImplementedError

    def row(self, index: int, width: int) -> Line:
        raise NotImplementedError

    @property
    def shows_cursor(self) -> bool:
        return self.is_active

    def go_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.count - 1))

    def navigate(self, key: str) -> bool:
        """Move the cursor if `key` is one that does."""
        page = self.inner_height - self.header_rows
        steps = {"up": -1, "down": 1, "k": -1, "j": 1, "pageup": -page, "pagedown": page}
        steps |= {"home": -self.count, "end": self.count}
        if key in steps:
            self.go_to(self.cursor + steps[key])
        return key in steps

    def body(self, width: int, height: int) -> Iterator[Line]:
        count = self.count
        self.cursor = max(0, min(self.cursor, count - 1))
        # A scroll repaints the whole pane, so it is done rarely, half a page at a time.
        if not self.top <= self.cursor < self.top + height:
            self.top = self.cursor - height // 2
        self.top = max(0, min(self.top, count - height))
        for index in range(self.top, min(count, self.top + height)):
            line = self.row(index, width)
            if index == self.cursor and self.shows_cursor:
                line = styled(fitted(line, width), over="cursor")
            yield line

    def footing(self) -> tuple[Line, Line]:
        if self.count <= self.inner_height - self.header_rows:
            return [], []
        return [], [(f"{self.cursor + 1:,} of {self.count:,}", "muted")]

    def on_click(self, event: events.Click) -> None:
        index = self.top + event.y - 1 - self.header_rows
        if self.top <= index < self.count and self.bench.claim(self):
            self.go_to(index)
            self.bench.keyboard.put(Press("enter" if event.chain > 1 else ""))

    def on_mouse_scroll_down(self) -> None:
        self._wheel(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-WHEEL_ROWS)

    def _wheel(self, rows: int) -> None:
        if self.bench.claim(self):
            self.go_to(self.cursor + rows)
            self.bench.keyboard.put(Press(""))
