"""The base of every pane: a frame around lines, repainted only where they changed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from lotus_tui.tui.lines import Line, fitted, spread

if TYPE_CHECKING:
    from lotus_tui.tui.workbench import Workbench


# Repainting this many unchanged cells costs about as much as moving the cursor past them.
_BRIDGED = 12


class Pane(Widget):
    """Subclasses say what to show; after each key the workbench asks them all again."""

    DEFAULT_CSS = "Pane { position: absolute; }"
    ALLOW_SELECT = False
    framed: ClassVar[bool] = True
    mode = ""
    """The commands that apply while this pane has the keys."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.display = False
        self.area = Region()
        self._strips: list[Strip] = []

    def place(self, area: Region | None) -> None:
        """Take this part of the screen, or none."""
        self.display = bool(area)
        self.area, self._strips = area or Region(), []
        if area:
            self.styles.offset = area.offset
            self.styles.width, self.styles.height = area.size

    def body(self, width: int, height: int) -> Iterable[Line]:
        raise NotImplementedError

    def heading(self) -> tuple[Line, Line]:
        """What the top of the frame says, at its left and its right."""
        return [], []

    def footing(self) -> tuple[Line, Line]:
        return [], []

    @property
    def is_active(self) -> bool:
        return self.bench.active is self

    @property
    def inner_height(self) -> int:
        return max(1, self.area.height - 2)

    def repaint(self) -> None:
        """Send the terminal only the cells that differ, which matters on a thin link."""
        style = self.bench.theme.style
        old, self._strips = (
            self._strips,
            [
                Strip(Segment(text, style(roles)) for text, roles in line if text).simplify()
                for line in self._lines(*self.area.size)
            ],
        )
        if len(old) != len(self._strips):
            self.refresh()
        elif changes := [
            Region(start, y, stop - start, 1)
            for y, (before, after) in enumerate(zip(old, self._strips, strict=True))
            if before != after
            for start, stop in _changed_stretches(before, after)
        ]:
            self.refresh(*changes)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.area.width)

    def _lines(self, width: int, height: int) -> list[Line]:
        if self.framed:
            width, height = width - 2, height - 2
        if width < 4 or height < 1:
            return []
        body = [*self.body(width, height), *[[]] * height][:height]
        rows = [fitted(line, width) for line in body]
        if not self.framed:
            return rows
        frame = "frame-active" if self.is_active else "frame"
        return [
            [("╭", frame), *_rule(*self.heading(), width, frame), ("╮", frame)],
            *([("│", frame), *row, ("│", frame)] for row in rows),
            [("╰", frame), *_rule(*self.footing(), width, frame), ("╯", frame)],
        ]


def _rule(left: Line, right: Line, width: int, frame: str) -> Line:
    left, right = ([(" ", ""), *side, (" ", "")] if side else [] for side in (left, right))
    return spread(left, right, width, ("─", frame))


def _changed_stretches(before: Strip, after: Strip) -> list[tuple[int, int]]:
    """Runs of columns that cover every difference between two versions of a row."""
    old, new = _cells(before), _cells(after)
    if len(old) != len(new):
        return [(0, max(before.cell_length, after.cell_length))]
    stretches: list[tuple[int, int]] = []
    for x, (was, now) in enumerate(zip(old, new, strict=True)):
        if was != now:
            start = stretches.pop()[0] if stretches and x - stretches[-1][1] < _BRIDGED else x
            stretches.append((start, x + 1))
    return stretches


def _cells(strip: Strip) -> list[object]:
    """One comparable value for each column. Text that is not one cell a character stays whole."""
    cells: list[object] = []
    for text, style, _ in strip:
        width = cell_len(text)
        simple = width == len(text)
        cells += [(char, style) for char in text] if simple else [(text, style, len(cells))] * width
    return cells
