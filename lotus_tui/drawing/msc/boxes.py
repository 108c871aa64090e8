"""The frame of a fragment, which is drawn once it is known what it must go round."""

from __future__ import annotations

from dataclasses import dataclass, field

from lotus_tui.drawing.msc.sheet import Sheet


@dataclass
class Box:
    axes: tuple[int, ...]
    top: int
    left: int
    right: int
    """The outermost cells of its contents."""
    dividers: list[int] = field(default_factory=list)

    def hold(self, left: int, right: int) -> None:
        self.left, self.right = min(self.left, left), max(self.right, right)

    def draw(self, sheet: Sheet, bottom: int, pitch: int) -> tuple[int, int]:
        """Returns the x of its walls."""
        left, right = self.left - pitch, self.right + pitch
        edges = [(self.top, "╔═╗"), *((y, "╟╌╢") for y in self.dividers), (bottom, "╚═╝")]
        for y, edge in edges:
            opening, line, closing = tuple(edge)
            sheet.put(left, y, opening, "box")
            sheet.put(right, y, closing, "box")
            sheet.across(left, right, y, line, "box")
        for x in (left, right):
            sheet.down(x, range(self.top, bottom), "║", "box", {})
        for outsider in set(range(self.axes[0], self.axes[-1])) - set(self.axes):
            sheet.hidden[outsider].update(range(self.top, bottom + 1))
        return left, right
