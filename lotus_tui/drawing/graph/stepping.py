"""Moving a state by key."""

from __future__ import annotations

from collections.abc import Iterable

from lotus_tui.drawing.graph.geometry import Box, Cell
from lotus_tui.drawing.graph.picture import Picture

_COLUMNS, _ROWS = 4, 2


def step_cell(picture: Picture, key: int, dx: int, dy: int) -> Cell:
    """Where one key press takes state `key`: into line with others, and over any in its way."""
    box = picture.boxes[key]
    others = [other for other_key, other in picture.boxes.items() if other_key != key]
    x, y = box.cell
    while dx or dy:
        x = _step(x, dx, _COLUMNS, (other.cell[0] for other in others))
        y = _step(y, dy, _ROWS, (other.y for other in others))
        if not any(Box.at((x, y), box.width).crowds(other) for other in others):
            break
    return x, y


def _step(start: int, way: int, length: int, lines: Iterable[int]) -> int:
    distances = ((line - start) * way for line in lines)
    return start + way * min((d for d in distances if 0 < d <= length * 3 // 2), default=length)
