"""A line plot, and its picture in characters."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

_MARKERS = {False: "●○■□▲△◆◇", True: "*o+#x@%&"}
_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_ASCII = str.maketrans("┤│└─┬╌┊▲", "+|+-+-:^")

Pair = tuple[float, float]


class Curve(NamedTuple):
    name: str
    points: Sequence[Pair]
    """By rising x. An infinite y leaves a gap."""

    def segments(self) -> Iterator[tuple[Pair, Pair]]:
        return ((a, b) for a, b in pairwise(self.points) if math.isfinite(a[1] + b[1]))


class Axis(NamedTuple):
    low: float
    high: float

    @staticmethod
    def over(values: Sequence[float]) -> Axis:
        low, high = min(values, default=0), max(values, default=0)
        # Answers are good to nine digits, so any smaller difference is noise.
        margin = (abs(low) / 10 or 1) if high - low <= abs(high) * 1e-8 else 0
        return Axis(low - margin, high + margin)

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def ticks(self, count: int) -> list[tuple[float, str]]:
        """Evenly spaced values from end to end, with enough digits to tell them apart."""
        values = [self.low + (self.high - self.low) * at / (count - 1) for at in range(count)]
        size = max(abs(self.low), abs(self.high))
        digits = 3 + max(0, round(math.log10(size / (self.high - self.low))))
        return [(value, f"{float(f'{value:.{digits}g}'):.12g}") for value in values]


@dataclass(frozen=True)
class Plot:
    title: str
    parameter: str
    curves: Sequence[Curve]
    limit: float | None = None
    """A level to draw across the plot."""
    marks: Sequence[tuple[float, str]] = ()
    """Values of the parameter to point out, each with what to say of it."""

    @property
    def x_axis(self) -> Axis:
        return Axis.over([x for curve in self.curves for x, _ in curve.points])

    @property
    def y_axis(self) -> Axis:
        values = [y for curve in self.curves for _, y in curve.points if math.isfinite(y)]
        return Axis.over(values if self.limit is None else [*values, self.limit])

    @property
    def notes(self) -> list[str]:
        has_gaps = any(math.isinf(y) for curve in self.curves for _, y in curve.points)
        return ["infinite values are left out"] if has_gaps else []


def text_plot(plot: Plot, width: int = 80, height: int = 15, ascii_only: bool = False) -> list[str]:
    """The title, the curves and the axis fill `height` lines. Marks and a legend follow."""
    rows = max(3, height - 3)
    rows -= 1 - rows % 2  # The middle tick needs a middle row.
    labels = dict(zip((rows - 1, rows // 2, 0), (t for _, t in plot.y_axis.ticks(3)), strict=True))
    margin = max(map(len, labels.values())) + 1
    canvas = _Canvas(plot, max(10, width - margin - 2), rows, ascii_only)
    frame = [
        f"{labels.get(row, ''):>{margin - 1}} {'┤' if row in labels else '│'}{line}"
        for row, line in enumerate(canvas.lines())
    ]
    frame += _x_axis(plot, canvas, margin)
    for x, text in plot.marks:
        before = margin + 1 + canvas.column(x)
        fits_after = before + 2 + cell_len(text) <= width or cell_len(text) >= before
        frame.append(f"{'':{before}}▲ {text}" if fits_after else f"{text:>{before - 1}} ▲")
    if len(plot.curves) > 1:
        frame += [f"{canvas.marker(at):>{margin}} {c.name}" for at, c in enumerate(plot.curves)]
    lines = [plot.title, *(each.translate(_ASCII) if ascii_only else each for each in frame)]
    return [set_cell_size(line, width).rstrip() for line in [*lines, *plot.notes]]


def _x_axis(plot: Plot, canvas: _Canvas, margin: int) -> list[str]:
    rule, words = ["─"] * canvas.columns, ""
    *ticks, (end, last) = plot.x_axis.ticks(5 if canvas.columns > 50 else 3)
    for x, text in [*ticks, (end, f"{plot.parameter}={last}")]:
        rule[column := canvas.column(x)] = "┬"
        start = min(column - len(text) // 2, canvas.columns - cell_len(text)) + margin + 1
        words = f"{words + ' ':<{start}}{text}"
    return [f"{'':{margin}}└{''.join(rule)}", words]


class _Canvas:
    """Lines are drawn in Braille dots, two across and four down in each cell."""

    def __init__(self, plot: Plot, columns: int, rows: int, ascii_only: bool) -> None:
        self._plot, self._ascii_only, self.columns, self._rows = plot, ascii_only, columns, rows
        self._x, self._y = plot.x_axis, plot.y_axis

    def column(self, x: float) -> int:
        return self._dot((x, self._y.low))[0] // 2

    def marker(self, curve: int) -> str:
        markers = _MARKERS[self._ascii_only]
        return markers[curve % len(markers)]

    def _dot(self, point: Pair) -> tuple[int, int]:
        across, down = self._x.share(point[0]), 1 - self._y.share(point[1])
        # A tick is at the middle of its row, so the dots run from middle to middle.
        return round(across * (2 * self.columns - 1)), round(1.5 + down * 4 * (self._rows - 1))

    def lines(self) -> list[str]:
        plot, cells = self._plot, [[" "] * self.columns for _ in range(self._rows)]
        if plot.limit is not None:
            cells[self._dot((self._x.low, plot.limit))[1] // 4] = ["╌"] * self.columns
        for row in cells:
            for x, _ in plot.marks:
                row[self.column(x)] = "┊"
        for (column, level), dots in self._strokes().items():
            cells[level][column] = "." if self._ascii_only else chr(_BRAILLE + dots)
        for number, curve in enumerate(plot.curves):
            is_plain = len(plot.curves) == 1 and not self._ascii_only and not plot.notes
            for point in () if is_plain and len(curve.points) > 1 else curve.points:
                if math.isfinite(point[1]):
                    across, down = self._dot(point)
                    cells[down // 4][across // 2] = self.marker(number)
        return ["".join(row) for row in cells]

    def _strokes(self) -> dict[tuple[int, int], int]:
        dots: dict[tuple[int, int], int] = {}
        for ends in (each for curve in self._plot.curves for each in curve.segments()):
            (x0, y0), (x1, y1) = map(self._dot, ends)
            length = max(abs(x1 - x0), abs(y1 - y0), 1)
            for at in range(length + 1):
                x, y = round(x0 + (x1 - x0) * at / length), round(y0 + (y1 - y0) * at / length)
                dots[x // 2, y // 4] = dots.get((x // 2, y // 4), 0) | _DOTS[y % 4][x % 2]
        return dots
