"""Where each step's text may go, told relative to the axes so that they can still move."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice, pairwise
from typing import NamedTuple

from lotus_tui.drawing.msc.lanes import Kerb, is_half, kerb_of
from lotus_tui.drawing.msc.script import Kind, Step


class Rank(IntEnum):
    PLAIN = 0
    SECOND = 1
    """Hides an axis for a row, or is on the less natural side. Better than wrapping."""
    LAST = 2
    """Beside an arrow instead of on it. Only better than breaking a word."""


class Spot(NamedTuple):
    """The cells between two axes, less an inset at each. Axis 0 and the last are the edges."""

    left: int
    left_inset: int
    right: int
    right_inset: int
    rank: Rank = Rank.PLAIN
    side: int = 0
    """0 on the step's own line; otherwise the side of the step that it is on."""

    def start(self, xs: Sequence[int]) -> int:
        return xs[self.left] + self.left_inset + 1

    def room(self, xs: Sequence[int]) -> int:
        return xs[self.right] - xs[self.left] - self.left_inset - self.right_inset - 1


class Survey:
    """Follows the lanes and boxes through the steps. Text never covers either."""

    def __init__(self, steps: Sequence[Step], axis_count: int, pitch: int, timed: bool) -> None:
        self.steps, self.pitch = steps, pitch
        self._last, self._timed = axis_count, timed
        self._lanes: dict[Kerb, set[int]] = defaultdict(set)
        self._boxes: list[tuple[int, ...]] = []
        self.widest: Counter[Kerb] = Counter()
        """How far from each axis its lanes ever run."""
        self._overhang: Counter[int] = Counter()
        self._measure_overhangs()
        self.least_gaps = [0, *[1] * (axis_count - 1), 0]
        """The cells that lanes and walls need to the right of each axis."""
        self.spots = [self._visit(step) for step in steps]

    def _measure_overhangs(self) -> None:
        """How far boxes and conditions reach to the left of each axis."""
        depth: Counter[int] = Counter()
        for step in filter(is_half, self.steps):
            self.widest[kerb_of(step)] = max(self.widest[kerb_of(step)], abs(step.lane))
        for step in self.steps:
            axis = step.axes[0]
            if step.kind is Kind.CLOSE_BOX:
                depth[axis] -= 1
            elif step.kind is Kind.OPEN_BOX or step.kind is Kind.CONDITION:
                depth[axis] += step.kind is Kind.OPEN_BOX
                inner = max(self.widest[axis, -1] * bool(depth[axis]), step.kind is Kind.CONDITION)
                self._overhang[axis] = max(self._overhang[axis], inner + self.pitch * depth[axis])

    def _visit(self, step: Step) -> tuple[Spot, ...]:
        if is_half(step):
            return self._visit_half(step)
        if step.kind is Kind.OPEN_BOX:
            self._boxes.append(step.axes)
        if step.kind is Kind.OPEN_BOX or step.kind is Kind.CONDITION:
            first, last = step.axes[0], step.axes[-1]
            self._need(first - 1, self.widest[first - 1, 1] + self._clearance(first))
            self._need(last, max(self.widest[last, 1], 1) + self._clearance(last + 1))
        spots = tuple(self._spots(step)) if step.wording else ()
        if step.kind is Kind.CLOSE_BOX:
            self._boxes.pop()
        if step.kind in (Kind.ARROW, Kind.CREATE):
            self._need(step.axes[1] - (step.axes[0] < step.axes[1]), 2)
        return spots

    def _visit_half(self, step: Step) -> tuple[Spot, ...]:
        axis, side = kerb = kerb_of(step)
        lands = abs(step.lane) in self._lanes[kerb]
        self._lanes[kerb].add(abs(step.lane))
        gap = axis - (side < 0)
        self._need(gap, self._reach(gap, 1) + self._clearance(gap + 1))
        spots = tuple(self._spots(step)) if step.kind is Kind.SEND and step.text else ()
        if lands:
            self._lanes[kerb].remove(abs(step.lane))
        return spots

    def _need(self, gap: int, cells: int) -> None:
        self.least_gaps[gap] = max(self.least_gaps[gap], cells)

    def _spots(self, step: Step) -> Iterator[Spot]:
        first, last = step.axes[0], step.axes[-1]
        if step.kind in (Kind.STUB_OUT, Kind.STUB_IN):
            yield from islice(self._either_side(first, step.side, blank=0), 1 + step.may_turn)
        elif step.kind in (Kind.CONDITION, Kind.OPEN_BOX, Kind.DIVIDE_BOX):
            yield from self._on_band(step)
        elif first == last:
            crowded = step.kind is Kind.MARK and self._reach(first, 1) > self._reach(first, -1)
            yield from self._either_side(first, -1 if crowded else 1, blank=1)
            yield from self._over_neighbours(first, first, Rank.SECOND)
        elif step.kind is Kind.BAR:
            for left, right in pairwise(step.axes):
                yield from self._along(left, right)
            yield from self._over_neighbours(first, last, Rank.SECOND)
        else:
            yield from self._on_arrow(step)

    def _on_arrow(self, step: Step) -> Iterator[Spot]:
        sender, receiver = step.axes
        left, right = sorted(step.axes)
        spots = list(self._along(left, right))
        for spot in spots if sender < receiver else reversed(spots):
            if spot.right == receiver:
                spot = spot._replace(right_inset=max(spot.right_inset, 1))
            elif spot.left == receiver:
                spot = spot._replace(left_inset=max(spot.left_inset, 1))
            yield spot
        yield from self._over_neighbours(left, right, Rank.LAST)

    def _on_band(self, step: Step) -> Iterator[Spot]:
        first, last = step.axes[0], step.axes[-1]
        if first == last:
            spot = self._beside(first, 1, 0, Rank.PLAIN)
            if step.kind is Kind.CONDITION and not spot.left_inset:
                spot = spot._replace(left_inset=-1)
            yield spot
        for spot in self._along(first, last):
            if all(axis in step.axes for axis in range(spot.left + 1, spot.right)):
                yield spot

    def _along(self, left: int, right: int) -> Iterator[Spot]:
        """Each gap between two axes, then each run of gaps that no lane interrupts."""
        for axis in range(left, right):
            yield self._between(axis, axis + 1, Rank.PLAIN)
        stops = [left, *filter(self._has_lanes, range(left + 1, right)), right]
        for start, end in pairwise(stops):
            if end - start > 1:
                yield self._between(start, end, Rank.SECOND)

    def _between(self, left: int, right: int, rank: Rank) -> Spot:
        return Spot(left, self._reach(left, 1), right, self._reach(right, -1), rank)

    def _either_side(self, axis: int, side: int, blank: int) -> Iterator[Spot]:
        if any(box[0] == axis for box in self._boxes):
            yield self._beside(axis, 1, blank, Rank.PLAIN)
        else:
            yield self._beside(axis, side, blank, Rank.PLAIN)
            yield self._beside(axis, -side, blank, Rank.SECOND)

    def _beside(self, axis: int, side: int, blank: int, rank: Rank) -> Spot:
        near = self._reach(axis, side) + blank
        if side > 0:
            return Spot(axis, near, axis + 1, self._clearance(axis + 1), rank, side)
        return Spot(axis - 1, self._reach(axis - 1, 1) + (axis > 1), axis, near, rank, side)

    def _over_neighbours(self, left: int, right: int, rank: Rank) -> Iterator[Spot]:
        """A step with a row to itself can write across the other axes, as far as a lane."""
        if self._timed and not self._boxes:
            end = next(filter(self._has_lanes, range(right + 1, self._last + 1)), self._last + 1)
            yield Spot(right, self._reach(right, 1) + 1, end, self._clearance(end), rank, 1)
            end = next(filter(self._has_lanes, range(left - 1, 0, -1)), 0)
            far = self._reach(end, 1) + (end > 0)
            yield Spot(end, far, left, self._reach(left, -1) + 1, rank, -1)

    def _clearance(self, axis: int) -> int:
        """What text coming from the left must leave free before `axis`."""
        walls = self.pitch * sum(box[-1] == axis - 1 for box in self._boxes)
        lanes = self.widest[axis, -1] if walls else self._reach(axis, -1)
        return walls + max(lanes, self._overhang[axis]) + (1 < axis <= self._last)

    def _reach(self, axis: int, side: int) -> int:
        lanes = self._lanes.get((axis, side))
        return max(lanes) if lanes else 0

    def _has_lanes(self, axis: int) -> bool:
        return bool(self._lanes.get((axis, -1)) or self._lanes.get((axis, 1)))
