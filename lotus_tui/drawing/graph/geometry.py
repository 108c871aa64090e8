"""Where things are, in cells: x grows to the right and y downwards."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len

Cell = tuple[int, int]


class Box(NamedTuple):
    """A state, brackets included. The initial state's marker is in the cell to its left."""

    x: int
    y: int
    width: int

    @staticmethod
    def at(cell: Cell, width: int) -> Box:
        return Box(cell[0] - (width - 1) // 2, cell[1], width)

    @property
    def cell(self) -> Cell:
        """The middle, which stays put when the state grows or shrinks."""
        return self.x + (self.width - 1) // 2, self.y

    @property
    def right(self) -> int:
        """The last column."""
        return self.x + self.width - 1

    def holds(self, cell: Cell) -> bool:
        return cell[1] == self.y and self.x <= cell[0] <= self.right

    def crowds(self, other: Box, columns: int = 3, rows: int = 1) -> bool:
        """Whether fewer than `columns` and fewer than `rows` lie between the two."""
        return (
            abs(self.y - other.y) <= rows
            and self.x - columns <= other.right
            and other.x - columns <= self.right
        )


class Bounds(NamedTuple):
    """A rectangle, with all four sides inside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    def grown(self, columns: int, rows: int) -> Bounds:
        return Bounds(
            self.left - columns, self.top - rows, self.right + columns, self.bottom + rows
        )


def enclosing(parts: Iterable[Bounds]) -> Bounds:
    sides = list(zip(*parts, strict=True))
    if not sides:
        return Bounds(0, 0, -1, -1)
    return Bounds(min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3]))


@dataclass(frozen=True)
class Route:
    """The line of one transition."""

    origin: Cell
    """The cell of the source that the line leaves; `points[0]` is next to it."""
    points: tuple[Cell, ...]
    """Every cell in order, through the label, ending with the arrowhead."""
    label: str
    label_at: Cell
    """The label's leftmost cell."""
    names: tuple[tuple[Cell, str], ...] = ()
    """In a stub, the names that stand in for states it does not reach, by leftmost cell."""

    @property
    def stub(self) -> bool:
        return bool(self.names)

    @property
    def aim(self) -> Cell:
        """The cell that the arrowhead points at."""
        (before_x, before_y), (x, y) = self.points[-2:]
        return 2 * x - before_x, 2 * y - before_y

    @cached_property
    def texts(self) -> tuple[tuple[Cell, str], ...]:
        return ((self.label_at, self.label), *self.names) if self.label else self.names

    @cached_property
    def label_cells(self) -> frozenset[Cell]:
        x, y = self.label_at
        return frozenset((x + offset, y) for offset in range(cell_len(self.label)))

    @cached_property
    def text_cells(self) -> frozenset[Cell]:
        return frozenset((x + dx, y) for (x, y), text in self.texts for dx in range(cell_len(text)))

    @cached_property
    def corners(self) -> tuple[Cell, ...]:
        return tuple(
            here
            for before, here, after in self.steps()
            if before[0] != after[0] and before[1] != after[1]
        )

    @cached_property
    def bounds(self) -> Bounds:
        xs, ys = zip(*self.points, strict=True)
        texts = (Bounds(x, y, x + cell_len(text) - 1, y) for (x, y), text in self.texts)
        return enclosing([Bounds(min(xs), min(ys), max(xs), max(ys)), *texts])

    def steps(self) -> Iterator[tuple[Cell, Cell, Cell]]:
        """Each point before the arrowhead, between its two neighbours."""
        return zip((self.origin, *self.points), self.points, self.points[1:], strict=False)


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


def turn_count(path: Iterable[Cell]) -> int:
    """How often a walk through `path` changes its direction; a diagonal step has a bend."""
    ways = [(sign(to_x - x), sign(to_y - y)) for (x, y), (to_x, to_y) in pairwise(path)]
    return sum((way != following) + all(following) for way, following in pairwise(ways))


def route_through(turns: Iterable[Cell], label: str, label_at: Cell) -> Route:
    """The route from the first of `turns`, its origin, to the last, its arrowhead."""
    turns = list(turns)
    points: list[Cell] = []
    for (x, y), (to_x, to_y) in pairwise(turns):
        dx, dy = sign(to_x - x), sign(to_y - y)
        length = abs(to_x - x) + abs(to_y - y)
        points += [(x + dx * step, y + dy * step) for step in range(1, length + 1)]
    return Route(turns[0], tuple(points), label, label_at)
