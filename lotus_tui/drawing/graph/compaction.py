"""Orthogonal compaction: a smaller picture whose lines run as they did.

Columns that hold only straight line are removed. Rows close up piece by piece: whatever lies
level slides along the upright lines, keeping its order with all that is above and below it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from heapq import heapify, heappop, heappush
from itertools import pairwise

from rich.cells import cell_len

from lotus_tui.drawing.graph.geometry import Box, Cell, Route, route_through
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


def compacted(picture: Picture) -> Picture:
    """The same picture made smaller, with its top left corner at (0, 0)."""
    rows = _ink(picture)
    kept_columns, new_rows = _needed_columns(picture, rows), _Pieces(picture, rows).new_rows()

    def moved(cell: Cell) -> Cell:
        return bisect_left(kept_columns, cell[0]), new_rows[cell]

    def shortened(route: Route) -> Route:
        turns = [moved(cell) for cell in (route.origin, *route.corners, route.points[-1])]
        at = moved(route.label_at) if route.label else turns[0]
        names = tuple((moved(at), name) for at, name in route.names)
        return replace(route_through(turns, route.label, at), names=names)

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


class _Pieces:
    """The level runs of ink, and the least number of rows that each must be below another."""

    def __init__(self, picture: Picture, rows: Mapping[int, _Row]) -> None:
        self.ys: list[int] = []
        self.owners: dict[Cell, int] = {}
        self.gaps: dict[tuple[int, int], int] = {}
        self.pulls: dict[int, int] = defaultdict(int)
        """How many more lines leave a piece downwards than upwards."""
        self._cut(rows)
        self._keep_apart(rows, self._follow_lines(picture))
        self.states = {self.owners[box.cell] for box in picture.boxes.values()}
        for upper, lower in pairwise(sorted(self.states)):
            if self.ys[upper] == self.ys[lower]:
                self._tie(upper, lower)
            else:
                self._separate(upper, lower, 2)

    def new_rows(self) -> dict[Cell, int]:
        """States go as high as they can; the rest shortens its lines, or sits midway on them."""
        pieces = range(len(self.ys))
        top = min(self.ys, default=0)
        ys = self._slid([y - top for y in self.ys], -1, set())
        low = self._slid(ys, 1, self.states | {p for p in pieces if self.pulls[p] < 0})
        high = self._slid(low, -1, self.states | {p for p in pieces if self.pulls[p] > 0})
        return {cell: (low[piece] + high[piece]) // 2 for cell, piece in self.owners.items()}

    def _cut(self, rows: Mapping[int, _Row]) -> None:
        """Each piece has a margin of one cell, which keeps others off its ends."""
        latest: dict[int, int] = {}
        for y in sorted(rows):
            for run in _runs(rows[y]):
                piece = len(self.ys)
                self.ys.append(y)
                columns = range(run[0] - 1, run[-1] + 2)
                for above in {latest[x] for x in columns if x in latest}:
                    self._separate(above, piece, 1)
                latest.update(dict.fromkeys(columns, piece))
                self.owners.update({(x, y): piece for x in run})

    def _follow_lines(self, picture: Picture) -> set[Cell]:
        """Note the pulls, tie what touches, and give the cells that a line enters from above."""
        joined = set()
        for route in picture.routes.values():
            cells = [c for c in (route.origin, *route.points, route.aim) if c in self.owners]
            for upper, lower in (sorted(pair) for pair in pairwise(cells)):
                if upper[0] == lower[0]:
                    joined.add(lower)
                    self.pulls[self.owners[upper]] += 1
                    self.pulls[self.owners[lower]] -= 1
                    if lower[1] == upper[1] + 1:
                        self._tie(self.owners[upper], self.owners[lower])
        return joined

    def _keep_apart(self, rows: Mapping[int, _Row], joined: set[Cell]) -> None:
        latest: dict[int, tuple[int, _Ink]] = {}
        for (x, y), piece in self.owners.items():
            ink = rows[y][x]
            if x in latest:
                above, other = latest[x]
                if (x, y) in joined:
                    needs_a_row = frozenset((ink, other)) not in _MAY_TOUCH
                else:
                    needs_a_row = _Ink.STATE in (ink, other) or ink is other is _Ink.TEXT
                if needs_a_row:
                    self._separate(above, piece, 2)
            latest[x] = piece, ink

    def _separate(self, upper: int, lower: int, gap: int) -> None:
        gap = min(gap, self.ys[lower] - self.ys[upper])
        self.gaps[upper, lower] = max(gap, self.gaps.get((upper, lower), gap))

    def _tie(self, upper: int, lower: int) -> None:
        distance = self.ys[lower] - self.ys[upper]
        self.gaps[upper, lower], self.gaps[lower, upper] = distance, -distance

    def _slid(self, ys: list[int], way: int, fixed: set[int]) -> list[int]:
        """`ys` with all but `fixed` as far up or down as they go: shortest paths over the slack."""
        behind: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for (upper, lower), gap in self.gaps.items():
            leader, follower = (upper, lower) if way < 0 else (lower, upper)
            behind[leader].append((follower, ys[lower] - ys[upper] - gap))
        edge = 0 if way < 0 else max(ys, default=0)
        queue = [(0 if piece in fixed else abs(edge - y), piece) for piece, y in enumerate(ys)]
        heapify(queue)
        shifts: dict[int, int] = {}
        while queue:
            shift, piece = heappop(queue)
            if piece not in shifts:
                shifts[piece] = shift
                for follower, slack in behind[piece]:
                    heappush(queue, (shift + slack, follower))
        return [y + way * shifts[piece] for piece, y in enumerate(ys)]


def _runs(row: _Row) -> Iterator[list[int]]:
    """The columns of a row's ink, but for upright lines, split wherever two or more are blank."""
    run: list[int] = []
    for x in sorted(x for x, ink in row.items() if ink is not _Ink.UPRIGHT):
        if run and x > run[-1] + 2:
            yield run
            run = []
        run.append(x)
    if run:
        yield run


def _needed_columns(picture: Picture, rows: dict[int, _Row]) -> list[int]:
    busy = {x for row in rows.values() for x, ink in row.items() if ink is not _Ink.ACROSS}
    return [
        x
        for x in range(picture.left, picture.bounds.right + 1)
        if any(x - back in busy for back in range(_IDLE_COLUMNS_KEPT + 1))
    ]
