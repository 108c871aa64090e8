"""States placed on a coarse lattice by a beam search.

States are added in reading order, and the best few partial arrangements are kept at each step.
An arrangement is judged by sketching its lines on a grid twice as fine as the lattice, where
even rows and columns are the channels between states. Sets of grid points are bits of an integer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import heappush, heappushpop
from itertools import pairwise
from typing import NamedTuple

from lotus_tui.drawing.graph.diagram import Diagram
from lotus_tui.drawing.graph.geometry import Cell, sign
from lotus_tui.drawing.graph.lettering import text_width
from lotus_tui.drawing.graph.structure import Structure
from lotus_tui.model.job import Job

_COLUMN, _ROW, _BEND = 1.0, 1.0, 1.2
_CROSSING, _SHARED_LANE, _NO_WAY, _ON_A_LINE = 9.0, 0.9, 25.0, 7.0
_NEW_ROW, _EXTRA_ROW, _EXTRA_CELL, _WALLED_IN = 2.0, 6.0, 3.0, 2.5
# The cost of a state lying to the right of, below, left of or above the one that leads to it.
_MAIN_FLOW, _BRANCH_FLOW = (0.0, 4.0, 4.1, 8.0), (0.0, 0.3, 1.6, 1.8)
_NEARBY = [(dx, dy) for dy in range(-2, 3) for dx in range(-2, 3) if 0 < abs(dx) + abs(dy) <= 2]
_ROWS_ABOVE = 2


class _Sketch(NamedTuple):
    """One way to draw a line. `lanes` has a bit for each grid point and axis."""

    cost: float
    points: int
    lanes: int
    crossed_lanes: int


class _Link(NamedTuple):
    """An edge between the state being placed and an earlier one."""

    earlier: int
    room: int
    """The columns it needs between the two states' middles to run level."""
    label: int
    flow: tuple[float, float, float, float] | None


class _Partial(NamedTuple):
    cost: float
    places: tuple[Cell, ...]
    states: int
    points: int
    lanes: int
    gaps: tuple[int, ...]
    """The estimated cells from each column to the next."""
    overhangs: tuple[int, ...]
    """How far each column reaches to the right, in case it is the last."""
    top: int
    bottom: int


def arrange(
    diagram: Diagram,
    structure: Structure,
    widths: Mapping[int, int],
    size: tuple[int, int | None],
    beam: int,
    job: Job,
) -> list[dict[int, Cell]]:
    """Promising arrangements for a pane of `size`, best first, as each state's column and row."""
    search = _Beam(diagram, structure, widths, size)
    partials = [search.start()]
    for number in range(1, len(search.order)):
        job.tick()
        partials = search.extend(partials, number, beam)
    return [dict(zip(search.order, partial.places, strict=True)) for partial in partials]


def _placing_order(structure: Structure) -> list[int]:
    """Follow the main path, but close each short cycle at once, while there is room for it."""
    rank = {key: number for number, key in enumerate(structure.depth)}
    main = set(structure.main_path)
    placed: dict[int, int] = {}
    touching: dict[int, set[int]] = defaultdict(set)

    def urgency(key: int) -> tuple[int, bool, int, bool, int]:
        closes = any(touching[o] - touching[key] for o in structure.neighbours[key] if o in waiting)
        led_to = structure.parent.get(key) in placed
        return (
            len(touching[key]),
            led_to,
            -structure.depth[key] + 2 * closes,
            key in main,
            -rank[key],
        )

    waiting: set[int] = set()
    while len(placed) < len(rank):
        key = max(waiting, key=urgency) if waiting else next(k for k in rank if k not in placed)
        placed[key] = len(placed)
        waiting.discard(key)
        for other in structure.neighbours[key]:
            if other not in placed:
                waiting.add(other)
                touching[other].add(key)
    return list(placed)


class _Beam:
    def __init__(
        self,
        diagram: Diagram,
        structure: Structure,
        widths: Mapping[int, int],
        size: tuple[int, int | None],
    ) -> None:
        self.order = _placing_order(structure)
        self.width, height = size
        self.rows = max(height // 4, 1) + (height % 4 > 1) if height else len(self.order)
        self.columns = min(max(self.width // 7, 1), len(self.order))
        self.stride = 2 * self.columns + 1
        self.widths = [widths[key] for key in self.order]
        numbers = {key: number for number, key in enumerate(self.order)}
        self.links = self._links(structure, numbers)
        self.loop_room = [0] * len(self.order)
        for edge in diagram.edges:
            if edge.is_loop:
                number = numbers[edge.source]
                self.loop_room[number] = max(self.loop_room[number], text_width(edge.label) + 3)
        self.later = [sorted({numbers[o] for o in structure.neighbours[k]}) for k in self.order]
        self.sketches: dict[tuple[Cell, Cell], list[_Sketch]] = {}

    def _links(self, structure: Structure, numbers: Mapping[int, int]) -> list[list[_Link]]:
        links: list[list[_Link]] = [[] for _ in self.order]
        main = set(structure.main_path)
        for edge in structure.edges:
            earlier, later = sorted((numbers[edge.source], numbers[edge.target]))
            flow = None
            if structure.depth[edge.source] < structure.depth[edge.target]:
                flow = _MAIN_FLOW if {edge.source, edge.target} <= main else _BRANCH_FLOW
                if numbers[edge.source] == later:
                    flow = (flow[2], flow[3], flow[0], flow[1])
            label = text_width(edge.label)
            room = label + 3 + (self.widths[earlier] + self.widths[later] + 1) // 2
            links[later].append(_Link(earlier, room, label, flow))
        return links

    def start(self) -> _Partial:
        place, nothing = (0, _ROWS_ABOVE), (0,) * self.columns
        empty = _Partial(0, (), 0, 0, 0, nothing, nothing, _ROWS_ABOVE, _ROWS_ABOVE)
        return self._grown(empty, 0, place, 0, 0, 0)

    def extend(self, partials: list[_Partial], number: int, beam: int) -> list[_Partial]:
        """The best ways to add state `number` to `partials`, which are sorted by cost."""
        best: list[tuple[float, int, _Partial]] = []
        limit, count = float("inf"), 0
        waiting = self._waiting(number)
        for partial in partials:
            for place in self._places(partial, number):
                if not (joined := self._join(partial, number, place, limit)):
                    continue
                grown = self._grown(partial, number, place, *joined)
                count -= 1
                entry = (-grown.cost - self._crowding(grown, waiting), count, grown)
                if len(best) < beam:
                    heappush(best, entry)
                else:
                    heappushpop(best, entry)
                    limit = -best[0][0]
        return [entry[2] for entry in sorted(best, reverse=True)]

    def _waiting(self, number: int) -> list[tuple[int, int]]:
        """The states up to `number` with neighbours yet to come, and how many."""
        counts = [sum(other > number for other in self.later[n]) for n in range(number + 1)]
        return [(n, count) for n, count in enumerate(counts) if count]

    def _crowding(self, partial: _Partial, waiting: list[tuple[int, int]]) -> float:
        """A forecast of the cost of states that have too few free places beside them."""
        taken, cost = partial.states | partial.points, 0.0
        for number, count in waiting:
            x, y = partial.places[number]
            bit = self._bit(x, y)
            beside = bit << 2 * self.stride | bit >> 2 * self.stride
            beside |= (bit >> 2 if x else 0) | (bit << 2 if x + 1 < self.columns else 0)
            cost += _WALLED_IN * max(count - (beside & ~taken).bit_count(), 0)
        return cost

    def _bit(self, x: int, y: int) -> int:
        return 1 << (2 * y + 1) * self.stride + 2 * x + 1

    def _places(self, partial: _Partial, number: int) -> Iterator[Cell]:
        anchors = [partial.places[link.earlier] for link in self.links[number]]
        x, y = anchors[0] if anchors else partial.places[-1]
        places = {(ax + dx, ay + dy): 0 for ax, ay in anchors or [(x, y)] for dx, dy in _NEARBY}
        places[x, partial.bottom + 1] = places[0, partial.bottom + 1] = 0
        for x, y in places:
            if 0 <= x < self.columns and y >= 0 and not partial.states & self._bit(x, y):
                yield x, y

    def _join(
        self, partial: _Partial, number: int, place: Cell, limit: float
    ) -> tuple[float, int, int] | None:
        """The cost, points and lanes with the state at `place`; None if dearer than `limit`."""
        x, y = place
        points, lanes = partial.points, partial.lanes
        cost = partial.cost + (_ON_A_LINE if points & self._bit(x, y) else 0)
        if new_rows := max(partial.top - y, y - partial.bottom, 0):
            too_tall = partial.bottom - partial.top + new_rows >= self.rows
            cost += new_rows * (_NEW_ROW + _EXTRA_ROW * too_tall + (y < partial.top))
        if not self.links[number]:
            cost += (y * self.columns + x) / 100 + _NEW_ROW * (y < _ROWS_ABOVE)
        for earlier, _, _, flow in self.links[number]:
            other = partial.places[earlier]
            if flow:
                dx, dy = x - other[0], y - other[1]
                cost += (dx and flow[0 if dx > 0 else 2]) + (dy and flow[1 if dy > 0 else 3])
            if cost >= limit:
                return None
            price, sketch = self._cheapest(other, place, partial.states, lanes)
            cost += price
            points, lanes = points | sketch.points, lanes | sketch.lanes
        return (cost, points, lanes) if cost < limit else None

    def _cheapest(self, start: Cell, end: Cell, states: int, lanes: int) -> tuple[float, _Sketch]:
        sketches = self.sketches.get((start, end))
        if sketches is None:
            sketches = sorted(self._sketch(turns) for turns in _shapes(start, end))
            self.sketches[start, end] = sketches
        lowest, chosen = _NO_WAY + sketches[0].cost, sketches[0]
        for sketch in sketches:
            cost, points, own, crossed = sketch
            if cost >= lowest:
                break
            if not points & states:
                cost += _CROSSING * (crossed & lanes).bit_count()
                cost += _SHARED_LANE * (own & lanes).bit_count()
                if cost < lowest:
                    lowest, chosen = cost, sketch
        return lowest, chosen

    def _sketch(self, turns: list[Cell]) -> _Sketch:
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
        return _Sketch(cost, points, lanes, crossed)

    def _grown(
        self, partial: _Partial, number: int, place: Cell, cost: float, points: int, lanes: int
    ) -> _Partial:
        x, y = place
        gaps, overhangs = list(partial.gaps), list(partial.overhangs)
        reach = self.widths[number] // 2 + self.loop_room[number]
        for earlier, room, label, _ in self.links[number]:
            other_x = partial.places[earlier][0]
            if abs(other_x - x) == 1:
                gaps[min(x, other_x)] = max(gaps[min(x, other_x)], room)
            elif other_x == x:
                reach = max(reach, label // 2)
        overhangs[x] = max(overhangs[x], reach + 1)
        gaps[x] = max(gaps[x], self.widths[number] + 4, reach + 4)
        excess = self._excess(gaps, overhangs) - self._excess(partial.gaps, partial.overhangs)
        return _Partial(
            cost + _EXTRA_CELL * excess,
            (*partial.places, place),
            partial.states | self._bit(x, y),
            points,
            lanes,
            tuple(gaps),
            tuple(overhangs),
            min(partial.top, y),
            max(partial.bottom, y),
        )

    def _excess(
        self, gaps: list[int] | tuple[int, ...], overhangs: list[int] | tuple[int, ...]
    ) -> int:
        """By how many cells the arrangement would be too wide."""
        last = self.columns - 1
        while last and not overhangs[last]:
            last -= 1
        return max(self.widths[0] // 2 + 1 + sum(gaps[:last]) + overhangs[last] - self.width, 0)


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
