"""Where each pane goes, for the size of the terminal and what the user is doing."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from textual.geometry import Region

from lotus_tui.tui.shell.bars import TitleBar
from lotus_tui.tui.shell.console import RESTING_ROWS
from lotus_tui.tui.shell.pane import Pane

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

_SIDE_WIDTH = 28
_WIDE = 110
_TALL = 34
_DIALOG_WIDTH = 72


class Layout:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._title = TitleBar(bench)
        self._dialogs: dict[Pane, tuple[int, bool]] = {}
        self._placed: dict[Pane, Region] = {}
        self.sides_wanted: bool | None = None
        """None leaves it to the width of the terminal."""

    @property
    def panes(self) -> list[Pane]:
        bench = self._bench
        # Later ones cover earlier ones.
        fixed = [
            self._title,
            bench.tour,
            bench.source,
            bench.tree,
            bench.properties,
            bench.console,
            bench.footer,
        ]
        return [*bench.machines.panes, *bench.charts.panes, *fixed]

    @property
    def has_sides(self) -> bool:
        wide = self._bench.app.size.width >= _WIDE
        return wide if self.sides_wanted is None else self.sides_wanted

    @property
    def stage_size(self) -> tuple[int, int]:
        """The room for a picture when no pane has been opened over it."""
        width, height = self._bench.app.size
        if self._is_stacked:
            return max(20, width - 4), max(5, _picture_rows(height - 2) - 2)
        if self._bench.source.is_open:
            width -= width // 2
        elif self.has_sides:
            width -= _SIDE_WIDTH
        return max(20, width - 4), max(5, height - 6 - self._resting_rows)

    @property
    def _is_stacked(self) -> bool:
        """Whether a source is open above its picture, since half the width would cut its lines."""
        return self._bench.source.is_open and self._bench.app.size.width < _WIDE

    @property
    def _resting_rows(self) -> int:
        return RESTING_ROWS * (2 if self._bench.app.size.height >= _TALL else 1)

    def invalidate(self) -> None:
        """Have every pane sent whole, as after a change of theme."""
        for pane, region in self._placed.items():
            pane.place(region)

    def arrange(self) -> None:
        regions = dict(self._regions())
        for pane in [*self.panes, *self._dialogs]:
            region = regions.get(pane)
            if region != self._placed.get(pane):
                pane.place(region)
            if region:
                pane.repaint()
        self._placed = regions

    @asynccontextmanager
    async def floating(self, pane: Pane, rows: int, wide: bool) -> AsyncIterator[None]:
        await self._bench.app.screen.mount(pane)
        self._dialogs[pane] = rows, wide
        try:
            yield
        finally:
            del self._dialogs[pane]
            pane.remove()

    def _regions(self) -> Iterator[tuple[Pane, Region]]:
        bench = self._bench
        screen = bench.app.size.region
        title, rest = screen.split_horizontal(1)
        middle, footer = rest.split_horizontal(-1)
        yield from ((self._title, title), (bench.footer, footer))
        if bench.tour.is_on:
            rows = min(len(bench.tour.rows(middle.width)), middle.height // 3)
            banner, middle = middle.split_horizontal(rows)
            yield bench.tour, banner
        stage, resting = middle.split_horizontal(-self._console_height(middle.height))
        is_hidden = bench.view.hides_console or (
            self._is_stacked and not bench.source.hides_picture
        )
        uncovered = middle
        if not is_hidden or bench.console.has_news or bench.focus is bench.console:
            rows = max(resting.height, self._notice_height(middle.height))
            uncovered, console = middle.split_horizontal(-rows)
            yield bench.console, console
        # A small dialog leaves the console in view, for its advice and errors.
        for pane, (rows, wide) in self._dialogs.items():
            yield pane, _centred(middle if wide else uncovered, rows, wide)
        yield from self._stage_regions(middle if is_hidden else stage)

    def _stage_regions(self, stage: Region) -> Iterator[tuple[Pane, Region]]:
        bench = self._bench
        if bench.source.is_open and bench.source.hides_picture:
            yield bench.source, stage
            return
        if self._is_stacked:
            source, stage = stage.split_horizontal(-_picture_rows(stage.height))
            yield bench.source, source
        elif bench.source.is_open:
            source, stage = stage.split_vertical(stage.width // 2)
            yield bench.source, source
        elif self.has_sides or bench.focus in (bench.tree, bench.properties):
            side, stage = stage.split_vertical(min(_SIDE_WIDTH, stage.width // 2))
            yield from self._side_regions(side)
        yield from bench.view.regions(stage)

    def _console_height(self, available: int) -> int:
        bench = self._bench
        rows = self._resting_rows if available >= 16 else 1
        if bench.focus is bench.console:
            rows = max(rows, min(bench.console.count, available // 2 - 2))
        return rows + 2

    def _notice_height(self, available: int) -> int:
        """A long notice covers part of the stage, but leaves room for what is being typed in."""
        bench = self._bench
        is_typing = self._dialogs or bench.focus in (bench.source, bench.properties)
        return min(
            len(bench.console.notice_rows) + 2, available * 2 // 5 if is_typing else available
        )

    def _side_regions(self, side: Region) -> Iterator[tuple[Pane, Region]]:
        tree, properties = self._bench.tree, self._bench.properties
        if side.height < 14:
            yield properties if self._bench.focus is properties else tree, side
        else:
            top, bottom = side.split_horizontal(max(5, min(tree.count + 2, side.height - 9)))
            yield from ((tree, top), (properties, bottom))


def _picture_rows(available: int) -> int:
    return available * 3 // 7


def _centred(area: Region, rows: int, wide: bool) -> Region:
    # A sliver of the pane beneath would only be clutter.
    width = area.width if wide or area.width < _DIALOG_WIDTH + 16 else _DIALOG_WIDTH
    height = min(rows + 2, area.height)
    return Region((area.width - width) // 2, area.y + (area.height - height) // 3, width, height)
