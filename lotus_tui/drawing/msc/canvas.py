"""The character grid of a chart picture, with its lifelines and the frames of its boxes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from rich.cells import cell_len

from lotus_tui.drawing.msc.picture import Line, Role

_TO_ASCII = str.maketrans(
    "─│┌┐└┘├┤┼►◄▼┆┊┴┬╌●◇╳■░═║╔╗╚╝╟╢╪",
    "-|..''++|><v::==.*oX!~=#######|",
)


class Canvas:
    def __init__(self, width: int) -> None:
        self._width = width
        self._texts: list[list[str]] = []
        self._roles: list[list[Role | None]] = []
        self.touched: list[int] = []
        """Columns that were written in, the outermost among them, since this was last emptied."""

    def grow_to(self, height: int) -> None:
        while len(self._texts) < height:
            self._texts.append([""] * self._width)
            self._roles.append([None] * self._width)

    def put(self, x: int, y: int, char: str, role: Role) -> None:
        self._texts[y][x], self._roles[y][x] = char, role
        self.touched.append(x)

    def write(self, x: int, y: int, text: str, role: Role) -> None:
        """Text is kept whole in its first cell, so that nothing can cut into it."""
        if width := cell_len(text):
            self._texts[y][x : x + width] = [text, *[""] * (width - 1)]
            self._roles[y][x : x + width] = [role] * width
            self.touched += x, x + width - 1

    def across(self, one_end: int, other_end: int, y: int, char: str, role: Role) -> None:
        """A level line, which passes behind whatever is there."""
        texts, roles = self._texts[y], self._roles[y]
        for x in range(min(one_end, other_end), max(one_end, other_end) + 1):
            if roles[x] is None:
                texts[x], roles[x] = char, role

    def down(
        self, x: int, ys: Iterable[int], char: str, role: Role, crossings: Mapping[str, str]
    ) -> None:
        """An upright line. `crossings` says what it makes of the characters in its way."""
        for y in ys:
            if self._roles[y][x] is None:
                self._texts[y][x], self._roles[y][x] = char, role
            elif crossing := crossings.get(self._texts[y][x]):
                self._texts[y][x] = crossing

    def rows(self, ascii_only: bool) -> list[Line]:
        rows = [_row(*cells, ascii_only) for cells in zip(self._texts, self._roles, strict=True)]
        return rows if rows[-1] else rows[:-1]


def _row(texts: list[str], roles: list[Role | None], ascii_only: bool) -> Line:
    row: Line = []
    x = 0
    for role, cells in groupby(roles):
        end = x + len(list(cells))
        if role:
            text = "".join(texts[x:end])
            row.append((x, text.translate(_TO_ASCII) if ascii_only else text, role))
        x = end
    return row


CROSSINGS = {"─": "┼", "╌": "┼", "═": "╪", "░": "│"}
_DASHED = dict.fromkeys("─╌░├┤", "┆")


class LifelineCanvas(Canvas):
    """Packs symbols upwards against a skyline, and records where each lifeline is drawn."""

    def __init__(self, xs: Sequence[int], packs: bool) -> None:
        super().__init__(xs[-1])
        self.xs, self._packs = xs, packs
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
        if self._packs:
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


@dataclass
class Box:
    """The frame of a fragment. It grows around its contents, and is drawn after them."""

    axes: tuple[int, ...]
    top: int
    left: int
    right: int
    """The outermost cells of its contents."""
    dividers: list[int] = field(default_factory=list)

    def hold(self, left: int, right: int) -> None:
        self.left, self.right = min(self.left, left), max(self.right, right)

    def draw(self, canvas: LifelineCanvas, bottom: int, pitch: int) -> tuple[int, int]:
        """Returns the x of its walls."""
        left, right = self.left - pitch, self.right + pitch
        edges = [(self.top, "╔═╗"), *((y, "╟╌╢") for y in self.dividers), (bottom, "╚═╝")]
        for y, edge in edges:
            opening, line, closing = tuple(edge)
            canvas.put(left, y, opening, "box")
            canvas.put(right, y, closing, "box")
            canvas.across(left, right, y, line, "box")
        for x in (left, right):
            canvas.down(x, range(self.top, bottom), "║", "box", {})
        for outsider in set(range(self.axes[0], self.axes[-1])) - set(self.axes):
            canvas.hidden[outsider].update(range(self.top, bottom + 1))
        return left, right
