"""Arrangements that need no search, and the spacing that turns any arrangement into boxes.

An arrangement gives each state a column and a row of a coarse lattice.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import isfinite

from lotus_tui.drawing.graph.diagram import Diagram
from lotus_tui.drawing.graph.geometry import Box, Cell
from lotus_tui.drawing.graph.lettering import text_width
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


def spaced(
    diagram: Diagram,
    places: Mapping[int, Cell],
    widths: Mapping[int, int],
    slack: int,
    pitch: int,
) -> dict[int, Box]:
    """Boxes with `slack` more columns between them than their labels need, `pitch` rows apart."""
    xs = _column_middles(diagram, places, widths, slack)
    ys = _row_lines(diagram, places, pitch)
    return {key: Box.at((xs[x], ys[y]), widths[key]) for key, (x, y) in places.items()}


def _column_middles(
    diagram: Diagram, places: Mapping[int, Cell], widths: Mapping[int, int], slack: int
) -> dict[int, int]:
    # How far each column's contents reach to the left and right of its middle.
    lefts: dict[int, int] = defaultdict(int)
    rights: dict[int, int] = defaultdict(int)
    for key, (x, _) in places.items():
        lefts[x] = max(lefts[x], (widths[key] - 1) // 2)
        rights[x] = max(rights[x], widths[key] // 2)
    needs: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for edge in diagram.edges:
        first, last = sorted((edge.source, edge.target), key=places.__getitem__)
        x, to_x, label = places[first][0], places[last][0], text_width(edge.label)
        if edge.is_loop:
            rights[x] = max(rights[x], widths[first] // 2 + label)
        elif x == to_x:
            lefts[x] = max(lefts[x], (label - 1) // 2 - 1)
            rights[x] = max(rights[x], label // 2 - 1)
        else:
            room = widths[first] // 2 + label + 4 + (widths[last] - 1) // 2
            needs[to_x].append((x, room))
    middles: dict[int, int] = {}
    previous = None
    for x in sorted(lefts):
        if previous is not None:
            needs[x].append((previous, rights[previous] + 4 + lefts[x]))
        middles[x] = max((middles[other] + room + slack for other, room in needs[x]), default=0)
        previous = x
    return middles


def _row_lines(diagram: Diagram, places: Mapping[int, Cell], pitch: int) -> dict[int, int]:
    """Rows are further apart where ladders or parallel edges need it."""
    bundles = Counter(tuple(sorted((edge.source, edge.target))) for edge in diagram.edges)
    extra: dict[int, int] = defaultdict(int)
    for (first, last), count in bundles.items():
        row = places[first][1]
        if places[last][1] == row:
            extra[row] = max(extra[row], count - 1)
    lines, y = {}, 0
    for row in sorted({row for _, row in places.values()}):
        lines[row] = y + extra[row]
        y = lines[row] + pitch + extra[row]
    return lines
