"""A page of text to scroll through, and the help screen that is one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from lotus_tui.model.chart import Trace
from lotus_tui.tui.dialogs.msc import MscPane
from lotus_tui.tui.shell.commands import ANYWHERE, MODES, TABLE
from lotus_tui.tui.shell.rows import RowsPane
from lotus_tui.tui.terminal.lines import Line, fitted, wrapped

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

_KEYS_WIDTH = 21
_KEYS = [("↑↓", "scroll"), ("space", "next page"), ("esc", "close")]


class ReaderPane(RowsPane):
    """Its cursor is the first line in view."""

    mode = "read"

    def __init__(self, bench: Workbench, title: str, lines: Sequence[Line]) -> None:
        super().__init__(bench)
        self.caption, self.lines = title, lines

    @property
    def count(self) -> int:
        return max(1, len(self.lines) - self.inner_height + 1)

    def body(self, width: int, height: int) -> Iterator[Line]:
        return iter(self.lines[self.cursor : self.cursor + height])

    def heading(self) -> tuple[Line, Line]:
        return [(self.caption, "title")], []

    def footing(self) -> tuple[Line, Line]:
        return [], [("↓ more", "key")] if self.cursor < self.count - 1 else []


async def read(bench: Workbench, title: str, lines: Sequence[Line]) -> None:
    pane = ReaderPane(bench, title, lines)
    async with bench.dialog(pane, len(lines), _KEYS, wide=True):
        while (key := (await bench.next_press()).key) not in ("q", "?", "enter"):
            pane.navigate("pagedown" if key == "space" else key)


async def show_trace(bench: Workbench, title: str, trace: Trace) -> None:
    pane = MscPane(bench, title)
    pane.show(trace)
    async with bench.dialog(pane, bench.app.size.height, _KEYS, wide=True):
        while (key := (await bench.next_press()).key) not in ("q", "m", "enter"):
            pane.scroll_by("pagedown" if key == "space" else key)


def help_lines(mode: str, width: int) -> list[Line]:
    """Every key, with those of `mode` first."""
    lines: list[Line] = []
    for section in dict.fromkeys([mode, ANYWHERE, *MODES]):
        lines += [[(f" {MODES[section]}", "heading")]]
        for each in TABLE.values():
            if section in each.modes:
                keys = each.shown_keys or f":{each.name}"
                rows = (
                    wrapped(keys, _KEYS_WIDTH - 3),
                    wrapped(each.title, width - _KEYS_WIDTH - 3),
                )
                for left, right in zip_longest(*rows, fillvalue=""):
                    lines.append([*fitted([(f"   {left}", "key")], _KEYS_WIDTH), (f" {right}", "")])
        lines.append([])
    return lines[:-1]
