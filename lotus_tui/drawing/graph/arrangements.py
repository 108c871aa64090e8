"""Arrangements that need no search.

An arrangement gives each state a column and a row of a coarse lattice.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite

from lotus_tui.drawing.graph.diagram import Diagram
from lotus_tui.drawing.graph.geometry import Cell
from lotus_tui.drawing.graph.structure import Structure

ROW_PITCH = 4
"""A state, a line, a label and an arrowhead."""
_PIXELS_IN_LINE = 40
"""About the size of a state in the Java tool."""


def as_tree(structure: Structure) -> dict[int, Cell]:
    """Depth from left to right, each first child in line with its parent."""
    places: dict[int, Cell] = {}
    row, stack = 0, structure.roots[::-1]
    while stack:
        key = stack.pop()
        places[key] = (structure.depth[key], row)
        children = sorted(structure.children[key], key=lambda child: -structure.reach[child])
        stack += children[::-1]
        row += not children
    return places


def as_in_file(diagram: Diagram) -> dict[int, Cell] | None:
    """The file's own arrangement, unless it lacks positions or piles its states up."""
    positions = {node.key: node.position for node in diagram.nodes if node.position}
    if len(positions) < len(diagram.nodes):
        return None
    if not all(isfinite(x) and isfinite(y) for x, y in positions.values()):
        return None
    columns = _bands(x for x, _ in positions.values())
    rows = _bands(y for _, y in positions.values())
    wanted = {key: (columns[x], rows[y]) for key, (x, y) in positions.items()}
    if 4 * len(set(wanted.values())) < 3 * len(wanted):
        return None
    owners: dict[Cell, int] = {}
    for key, (column, row) in wanted.items():
        while (column, row) in owners:
            row += 1
        owners[column, row] = key
    return {key: place for place, key in owners.items()}


def _bands(pixels: Iterable[float]) -> dict[float, int]:
    """Number the coordinates in order, giving one number to those that look aligned."""
    bands, band, start = {}, -1, float("-inf")
    for pixel in sorted(set(pixels)):
        if pixel - start > _PIXELS_IN_LINE:
            band, start = band + 1, pixel
        bands[pixel] = band
    return bands
