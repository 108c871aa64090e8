"""The base of every pane: a frame around lines, repainted only where they changed."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import TYPE_CHECKING, ClassVar

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from lotus_tui.tui.lines import Line, fitted, spread

if TYPE_CHECKING:
    from lotus_tui.tui.workbench import Workbench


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
        old, self._strips = self._strips, list(map(self._strip, self._lines(*self.area.size)))
        if len(old) != len(self._strips):
            self.refresh()
        elif changes := [
            # Textual sends a row from the pane's left edge, so only where a change ends matters.
            Region(0, y, _end_of_change(before, after), 1)
            for y, (before, after) in enumerate(zip(old, self._strips, strict=True))
            if before != after
        ]:
            self.refresh(*changes)

    def _strip(self, line: Line) -> Strip:
        """A blank borrows the style before it where that looks the same, to save a colour code."""
        segments: list[Segment] = []
        last = None
        for text, roles in filter(itemgetter(0), line):
            style = self.bench.theme.style(roles)
            if not (last and text.isspace() and _blank_look(style) == _blank_look(last)):
                last = style
            segments.append(Segment(text, last))
        return Strip(segments).simplify()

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


def _blank_look(style: Style) -> object:
    return style if style.reverse or style.underline else style.bgcolor


def _end_of_change(before: Strip, after: Strip) -> int:
    """The column from which two versions of a row are the same."""
    end = after.cell_length
    for old, new in zip(reversed(list(before)), reversed(list(after)), strict=False):
        if old != new:
            blanks = min(len(each.text) - len(each.text.rstrip()) for each in (old, new))
            alike = old.style and new.style and _blank_look(old.style) == _blank_look(new.style)
            return end - (blanks if alike else 0)
        end -= new.cell_length
    return end
