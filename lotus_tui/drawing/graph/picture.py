"""A finished drawing, and what a pane asks of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rich.cells import cell_len

from lotus_tui.drawing.graph.diagram import Diagram
from lotus_tui.drawing.graph.geometry import Bounds, Box, Cell, Route, enclosing
from lotus_tui.drawing.graph.painting import Span, in_ascii, paint


@dataclass(frozen=True, eq=False)
class Picture:
    """Coordinates may be negative; they keep their meaning from one `redraw` to the next."""

    diagram: Diagram
    boxes: Mapping[int, Box]
    """By node key."""
    routes: Mapping[int, Route]
    """By edge key."""
    _ascii_rows: dict[int, list[Span]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def bounds(self) -> Bounds:
        parts = [route.bounds for route in self.routes.values()]
        for node in self.diagram.nodes:
            box = self.boxes[node.key]
            parts.append(Bounds(box.x - node.initial, box.y, box.right, box.y))
        return enclosing(parts)

    @property
    def left(self) -> int:
        return self.bounds.left

    @property
    def top(self) -> int:
        return self.bounds.top

    @property
    def width(self) -> int:
        return self.bounds.width

    @property
    def height(self) -> int:
        return self.bounds.height

    @cached_property
    def cells(self) -> Mapping[int, Cell]:
        """What to store in each `Node.cell` to get this arrangement again."""
        return {key: box.cell for key, box in self.boxes.items()}

    @cached_property
    def stub_count(self) -> int:
        return sum(route.stub for route in self.routes.values())

    @cached_property
    def _rows(self) -> dict[int, list[Span]]:
        return paint(self.diagram.nodes, self.boxes, self.routes)

    def spans(self, y: int, ascii_only: bool = False) -> list[Span]:
        """Row `y` from left to right, without its blanks. The list is shared: do not change it."""
        spans = self._rows.get(y, [])
        if not ascii_only:
            return spans
        if y not in self._ascii_rows:
            self._ascii_rows[y] = [in_ascii(span) for span in spans]
        return self._ascii_rows[y]

    def at(self, x: int, y: int) -> Span | None:
        return next((span for span in self.spans(y) if 0 <= x - span.x < cell_len(span.text)), None)

    def lines(self, ascii_only: bool = False) -> list[str]:
        return [self._line(y, ascii_only) for y in range(self.top, self.top + self.height)]

    def nearest(self, key: int, dx: int, dy: int) -> int | None:
        """The state that an arrow key leads to from state `key`, if any lies that way."""
        x, y = self.cells[key]
        found = []
        for other, (other_x, other_y) in self.cells.items():
            # A row counts for three columns, as states are spaced.
            across, down = other_x - x, 3 * (other_y - y)
            ahead, aside = across * dx + down * dy, abs(across * dy - down * dx)
            if ahead > 0:
                found.append((aside > 2 * ahead, ahead + 3 * aside, other))
        return min(found)[-1] if found else None

    def _line(self, y: int, ascii_only: bool) -> str:
        pieces, x = [], self.left
        for span in self.spans(y, ascii_only):
            pieces += [" " * (span.x - x), span.text]
            x = span.x + cell_len(span.text)
        return "".join(pieces)
