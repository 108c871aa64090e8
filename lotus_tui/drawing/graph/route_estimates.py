"""Quick guesses at lines between the places of a lattice, to judge an arrangement unrouted.

Lines run on a grid twice as fine as the lattice, whose even rows and columns are the channels
between states. A set of grid points is the bits of an integer.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lotus_tui.drawing.graph.geometry import Cell, sign

_COLUMN, _ROW, _BEND = 1.0, 1.0, 1.2
_CROSSING, _SHARED_LANE, _NO_WAY = 12.0, 0.9, 25.0


class Estimate(NamedTuple):
    """One way to draw a line. `lanes` has a bit for each grid point and axis."""

    cost: float
    points: int
    lanes: int
    crossed_lanes: int


class RouteEstimator:
    def __init__(self, columns: int) -> None:
        self.columns, self.stride = columns, 2 * columns + 1
        self.estimates: dict[tuple[Cell, Cell], list[Estimate]] = {}

    def bit(self, x: int, y: int) -> int:
        return 1 << (2 * y + 1) * self.stride + 2 * x + 1

    def beside(self, x: int, y: int) -> int:
        """The places next to a place."""
        bit = self.bit(x, y)
        level = (bit >> 2 if x else 0) | (bit << 2 if x + 1 < self.columns else 0)
        return level | bit << 2 * self.stride | bit >> 2 * self.stride

    def cheapest(self, start: Cell, end: Cell, states: int, lanes: int) -> tuple[float, Estimate]:
        estimates = self.estimates.get((start, end))
        if estimates is None:
            estimates = self.estimates[start, end] = self._between(start, end)
        lowest, chosen = _NO_WAY + estimates[0].cost, estimates[0]
        for estimate in estimates:
            cost, points, own, crossed = estimate
            if cost >= lowest:
                break
            if not points & states:
                cost += _CROSSING * (crossed & lanes).bit_count()
                cost += _SHARED_LANE * (own & lanes).bit_count()
                if cost < lowest:
                    lowest, chosen = cost, estimate
        return lowest, chosen

    def _between(self, start: Cell, end: Cell) -> list[Estimate]:
        """Estimates are worked out in the lattice's corner, and shifted into place."""
        x, y = min(start[0], end[0]), min(start[1], end[1])
        ends = (start[0] - x, start[1] - y), (end[0] - x, end[1] - y)
        if ends not in self.estimates:
            self.estimates[ends] = sorted(self._sketch(turns) for turns in _shapes(*ends))
        shift = 2 * (y * self.stride + x)
        return [
            Estimate(cost, points << shift, lanes << 2 * shift, crossed << 2 * shift)
            for cost, points, lanes, crossed in self.estimates[ends]
        ]

    def _sketch(self, turns: list[Cell]) -> Estimate:
        cost, points, lanes, crossed = _BEND * (len(turns) - 2), 0, 0, 0
        for x, y in turns[1:-1]:
            points |= 1 << y * self.stride + x
        for (x, y), (to_x, to_y) in pairwise(turns):
            upright = x == to_x
            cost += (_COLUMN * abs(to_x - x) + _ROW * abs(to_y - y)) / 2
            first, last = sorted((y * self.stride + x, to_y * self.stride + to_x))
            step = self.stride if upright else 1
            for point in range(first + step, last, step):
                points |= 1 << point
                lanes |= 1 << 2 * point + upright
                crossed |= 1 << 2 * point + (not upright)
        return Estimate(cost, points, lanes, crossed)


def _shapes(start: Cell, end: Cell) -> Iterator[list[Cell]]:
    """Simple lines between two places, by their turning points on the fine grid."""
    first, last = (2 * start[0] + 1, 2 * start[1] + 1), (2 * end[0] + 1, 2 * end[1] + 1)
    (x, y), (to_x, to_y) = first, last
    if x == to_x or y == to_y:
        yield [first, last]
    else:
        yield [first, (x, to_y), last]
        yield [first, (to_x, y), last]
    if x != to_x:
        for row in sorted({y - 1, y + 1, to_y - 1, to_y + 1}):
            yield [first, (x, row), (to_x, row), last]
    if y != to_y:
        for column in sorted({x - 1, x + 1, to_x - 1, to_x + 1}):
            yield [first, (column, y), (column, to_y), last]
    if x != to_x and y != to_y:
        column, row = to_x - sign(to_x - x), y + sign(to_y - y)
        yield [first, (x, row), (column, row), (column, to_y), last]
