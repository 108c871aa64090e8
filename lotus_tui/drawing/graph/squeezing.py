"""Removing the rows and columns of a picture that hold nothing but straight line."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from enum import Enum, auto
from itertools import groupby

from rich.cells import cell_len

from lotus_tui.drawing.graph.geometry import Box, Cell, Route
from lotus_tui.drawing.graph.picture import Picture

_IDLE_COLUMNS_KEPT = 2


class _Ink(Enum):
    STATE = auto()
    TEXT = auto()
    ACROSS = auto()
    UPRIGHT = auto()
    CORNER = auto()
    CROSSING = auto()
    ARROW = auto()


_Row = dict[int, _Ink]
# What may follow directly on a vertical line, without a plain piece between.
_MAY_TOUCH = {
    frozenset(pair)
    for pair in [
        (_Ink.CORNER, _Ink.STATE),
        (_Ink.CORNER, _Ink.ARROW),
        (_Ink.CORNER, _Ink.CORNER),
        (_Ink.CORNER, _Ink.CROSSING),
        (_Ink.CROSSING, _Ink.CROSSING),
    ]
}


def squeezed(picture: Picture) -> Picture:
    """The same picture made smaller, with its top left corner at (0, 0)."""
    rows = _ink(picture)
    kept_rows, kept_columns = _needed_rows(picture, rows), _needed_columns(picture, rows)

    def moved(cell: Cell) -> Cell:
        return bisect_left(kept_columns, cell[0]), bisect_left(kept_rows, cell[1])

    def shortened(route: Route) -> Route:
        points = tuple(point for point, _ in groupby(map(moved, route.points)))
        origin = moved(route.origin)
        names = tuple((moved(at), name) for at, name in route.names)
        points = points[1:] if points[0] == origin else points
        return Route(origin, points, route.label, moved(route.label_at), names)

    return Picture(
        picture.diagram,
        {key: Box(*moved((box.x, box.y)), box.width) for key, box in picture.boxes.items()},
        {key: shortened(route) for key, route in picture.routes.items()},
    )


def _ink(picture: Picture) -> dict[int, _Row]:
    rows: dict[int, _Row] = defaultdict(dict)
    for route in picture.routes.values():
        for before, (x, y), after in route.steps():
            if x in rows[y] or (x, y) in route.corners:
                rows[y][x] = _Ink.CORNER if (x, y) in route.corners else _Ink.CROSSING
            else:
                rows[y][x] = _Ink.UPRIGHT if before[0] == after[0] else _Ink.ACROSS
        x, y = route.points[-1]
        rows[y][x] = _Ink.ARROW
        for (x, y), text in route.texts:
            rows[y].update(dict.fromkeys(range(x, x + cell_len(text)), _Ink.TEXT))
    for node in picture.diagram.nodes:
        box = picture.boxes[node.key]
        rows[box.y].update(dict.fromkeys(range(box.x - node.initial, box.right + 1), _Ink.STATE))
    return rows


def _needed_rows(picture: Picture, rows: dict[int, _Row]) -> list[int]:
    kept = [picture.top]
    for y in range(picture.top + 1, picture.bounds.bottom + 1):
        if not _can_go(rows[kept[-1]], rows[y], rows[y + 1]):
            kept.append(y)
    return kept


def _can_go(above: _Row, row: _Row, below: _Row) -> bool:
    if any(ink is not _Ink.UPRIGHT for ink in row.values()):
        return False
    if _Ink.STATE in above.values() and _Ink.STATE in below.values():
        return False
    for x in above.keys() & below.keys():
        pair = frozenset((above[x], below[x]))
        if x in row:
            if _Ink.UPRIGHT not in pair and pair not in _MAY_TOUCH:
                return False
        elif _Ink.STATE in pair or pair == {_Ink.TEXT}:
            return False
    return True


def _needed_columns(picture: Picture, rows: dict[int, _Row]) -> list[int]:
    busy = {x for row in rows.values() for x, ink in row.items() if ink is not _Ink.ACROSS}
    return [
        x
        for x in range(picture.left, picture.bounds.right + 1)
        if any(x - back in busy for back in range(_IDLE_COLUMNS_KEPT + 1))
    ]
