"""A canvas with axes on it, which hands out rows and remembers where each axis is alive."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence

from lotus_tui.drawing.msc.canvas import Canvas

CROSSINGS = {"─": "┼", "╌": "┼", "═": "╪", "░": "│"}
_DASHED = dict.fromkeys("─╌░├┤", "┆")


class Sheet(Canvas):
    def __init__(self, xs: Sequence[int], timed: bool) -> None:
        super().__init__(xs[-1])
        self.xs, self._timed = xs, timed
        self.height = 0
        # The first free row of each axis (even places) and of the gap to its right (odd places).
        self._skyline = [0] * (2 * len(xs))
        self.born: dict[int, int] = {}
        self.stopped: dict[int, int] = {}
        self.coregions: dict[int, list[range]] = defaultdict(list)
        self.hidden: dict[int, set[int]] = defaultdict(set)
        """The rows where an axis passes behind a box's edge or a condition."""

    def claim(self, axes: Collection[int], height: int = 1, side: int = 0) -> int:
        """The highest free rows across `axes`, and across the gap on one `side` of them."""
        y = self.height
        if not self._timed:
            first, end = 2 * min(axes) - (side < 0), 2 * max(axes) + (side > 0) + 1
            y = max(self._skyline[first:end])
            self._skyline[first:end] = [y + height] * (end - first)
        self.height = max(self.height, y + height)
        self.grow_to(self.height)
        return y

    def draw_axes(self, blocked: Collection[int]) -> None:
        """Last of all, behind everything else. Their feet are on the last row."""
        foot = self.height - 1
        for axis, x in enumerate(self.xs[1:-1], 1):
            for rows in self.coregions[axis]:
                self.down(x, rows, "┆", "axis", _DASHED)
            alive = range(self.born.get(axis, 0), self.stopped.get(axis, foot))
            self.down(x, (y for y in alive if y not in self.hidden[axis]), "│", "axis", CROSSINGS)
            if axis in blocked:
                self.put(x, foot, "■", "bad")
            elif axis not in self.stopped:
                self.put(x, foot, "┴", "axis")
