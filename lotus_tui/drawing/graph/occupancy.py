"""The occupancy map for routing: what each cell still allows, given all drawn so far."""

from __future__ import annotations

from collections.abc import Iterable

from rich.cells import cell_len

from lotus_tui.drawing.graph.geometry import Bounds, Box, Cell, Route

FREE = 0
ACROSS = 1
"""A horizontal line that may be crossed here."""
UPRIGHT = 2
"""A vertical line that may be crossed here."""
SOLID = 3
SIDE = 4
"""Just left or right of a state, and kept for that state's own line."""

_PORT_TOLL = 12


class Occupancy:
    """A window of cells in flat arrays, with a solid border so that no walk leaves it.

    Whatever is added outside the window is ignored.
    """

    def __init__(self, window: Bounds) -> None:
        self.window = window
        self.stride = window.width + 2
        wall = bytes([SOLID])
        inner_row = wall + bytes(window.width) + wall
        self.cells = bytearray(wall * self.stride + inner_row * window.height + wall * self.stride)
        self.no_text = bytearray(self.cells)
        self.toll = bytearray(len(self.cells))
        """The extra cost of running along a state, which blocks its other lines."""

    def index(self, x: int, y: int) -> int:
        """Index 0, which is solid, stands for every cell outside the window."""
        left, top, right, bottom = self.window
        if left <= x <= right and top <= y <= bottom:
            return (y - top + 1) * self.stride + x - left + 1
        return 0

    def cell(self, index: int) -> Cell:
        row, column = divmod(index, self.stride)
        return column + self.window.left - 1, row + self.window.top - 1

    def kind(self, x: int, y: int) -> int:
        return self.cells[self.index(x, y)]

    def all_free(self, cells: Iterable[Cell]) -> bool:
        return all(self.cells[self.index(x, y)] == FREE for x, y in cells)

    def openings(self, box: Box) -> int:
        """How many arrowheads have room above and below `box`."""
        return sum(
            self.all_free(((x, box.y + dy), (x, box.y + 2 * dy)))
            for x in range(box.x, box.right + 1)
            for dy in (-1, 1)
        )

    def takes_text(self, start: int, length: int) -> bool:
        return start > 0 and self.no_text.count(0, start, start + length) == length

    def takes_label(self, route: Route) -> bool:
        return all(self.takes_text(self.index(*at), cell_len(text)) for at, text in route.texts)

    def add_state(self, box: Box, initial: bool) -> None:
        self._add_text(box.x, box.y, box.width)
        for x in range(box.x, box.right + 1):
            self.toll[self.index(x, box.y - 1)] = self.toll[self.index(x, box.y + 1)] = _PORT_TOLL
        for x in (box.x - 1, box.right + 1):
            self._take(x, box.y, SIDE)
        if initial:
            # The blank before the marker tells it from an arrowhead.
            self._take(box.x - 1, box.y, SOLID)
            self._take(box.x - 2, box.y, SOLID)

    def add_route(self, route: Route, crossable: bool = True) -> None:
        for (x, y), kind in zip(route.points, _kinds_along(route), strict=True):
            self._take(x, y, kind if crossable else SOLID)
        for (x, y), text in route.texts:
            width = cell_len(text)
            self._add_text(x, y, width)
            self._take(x - 1, y, SOLID)
            self._take(x + width, y, SOLID)

    def _add_text(self, x: int, y: int, width: int) -> None:
        for column in range(x, x + width):
            self._take(column, y, SOLID)
            self.no_text[self.index(column, y - 1)] = self.no_text[self.index(column, y + 1)] = 1

    def _take(self, x: int, y: int, kind: int) -> None:
        index = self.index(x, y)
        self.cells[index] = SOLID if self.cells[index] else kind
        self.no_text[index] = 1


def _kinds_along(route: Route) -> list[int]:
    """Where a route may be crossed: on plain line, away from its source and its label."""
    label, corners = route.label_cells, set(route.corners)
    # In ASCII a corner or an arrowhead is read by the dash beside it.
    needs_dash = {*corners, route.points[-1]}
    kinds = []
    for before, here, after in route.steps():
        if before == route.origin or here in corners or before in label or after in label:
            kinds.append(SOLID)
        elif before[0] == after[0]:
            kinds.append(UPRIGHT)
        else:
            kinds.append(SOLID if before in needs_dash or after in needs_dash else ACROSS)
    return [*kinds, SOLID]
