"""Positions for states that have none, since the Java tool cannot open a file without."""

from __future__ import annotations

from collections.abc import Iterable
from math import isqrt

from lotus_tui.formats.lotus_xml.values import Position
from lotus_tui.model.machine import Look

_LEFT, _TOP = 40.0, 60.0
_ACROSS, _DOWN = 130.0, 120.0
_FEWEST_COLUMNS = 5


def positions(looks: list[Look]) -> list[Position]:
    """Each look's own position; else its place in our picture; else one on a grid below."""
    known = [look.position for look in looks]
    if not any(known):
        known = _from_cells([look.cell for look in looks])
    top = max((position[1] + _DOWN for position in known if position), default=_TOP)
    missing = known.count(None)
    columns = max(_FEWEST_COLUMNS, isqrt(missing))
    grid = ((_LEFT + at % columns * _ACROSS, top + at // columns * _DOWN) for at in range(missing))
    return [position or next(grid) for position in known]


def _from_cells(cells: list[tuple[int, int] | None]) -> list[Position | None]:
    columns = _ranks(cell[0] for cell in cells if cell)
    rows = _ranks(cell[1] for cell in cells if cell)
    return [
        (_LEFT + columns[cell[0]] * _ACROSS, _TOP + rows[cell[1]] * _DOWN) if cell else None
        for cell in cells
    ]


def _ranks(values: Iterable[int]) -> dict[int, int]:
    return {value: rank for rank, value in enumerate(sorted(set(values)))}
