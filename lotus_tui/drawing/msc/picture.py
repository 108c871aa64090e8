"""A finished picture, with the line on which each moment and each source line is drawn."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from rich.cells import cell_len

Role: TypeAlias = Literal["instance", "axis", "line", "label", "box", "note", "warning", "bad"]
Line: TypeAlias = list[tuple[int, str, Role]]
"""Pieces of text from left to right, each with the cell where it starts."""


class Extent(NamedTuple):
    """Where a symbol is drawn."""

    ys: range
    xs: range


@dataclass(frozen=True)
class ChartPicture:
    width: int
    header: Sequence[Line]
    """The instances' names."""
    rows: Sequence[Line]
    moment_rows: Mapping[int, int]
    line_rows: Mapping[int, int]
    axes: Mapping[str, int] = field(default_factory=dict)
    """The column of each instance."""
    extents: Mapping[int, Sequence[Extent]] = field(default_factory=dict)
    """By the index of a row of the layout, in a chart that is drawn in order."""

    def lines(self) -> list[str]:
        return [_as_text(row) for row in (*self.header, *self.rows)]

    def row_of_line(self, source_line: int) -> int | None:
        """Where in `rows` the event or fragment on that line, or nearest before it, is drawn."""
        lines = sorted(self.line_rows)
        reached = bisect_right(lines, source_line)
        return self.line_rows[lines[reached - 1]] if reached else None


def end_of(row: Line) -> int:
    """The first cell after everything in `row`."""
    return row[-1][0] + cell_len(row[-1][1]) if row else 0


def _as_text(row: Line) -> str:
    pieces, reached = [], 0
    for x, text, _ in row:
        pieces.append(" " * (x - reached) + text)
        reached = x + cell_len(text)
    return "".join(pieces).rstrip()
