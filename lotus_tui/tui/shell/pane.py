"""The base of every pane: a frame around lines, repainted only where they changed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from lotus_tui.tui.terminal.lines import Line, fitted, spread

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

WHEEL_ROWS = 3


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
        """Have Textual paint the rows that differ."""
        old, self._strips = self._strips, list(map(self._strip, self._lines(*self.area.size)))
        if len(old) != len(self._strips):
            self.refresh()
        elif changes := [
            Region(0, y, self.area.width, 1)
            for y, (before, after) in enumerate(zip(old, self._strips, strict=True))
            if before != after
        ]:
            self.refresh(*changes)

    def _strip(self, line: Line) -> Strip:
        style = self.bench.theme.style
        return Strip(Segment(text, style(roles)) for text, roles in line if text).simplify()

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
