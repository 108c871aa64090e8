"""A diagram in SVG: the terminal's arrangement, drawn with shapes, curves and arrowheads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.cells import cell_len

from lotus_tui.drawing.graph import Picture, Route
from lotus_tui.drawing.graph.geometry import Bounds, enclosing, sign
from lotus_tui.formats.palette import GROUP_FILL, GROUP_LINE, INK, LINE, PAPER, Paint
from lotus_tui.formats.svg import shapes
from lotus_tui.formats.svg.shapes import CELL_HEIGHT, CELL_WIDTH, Point, middle, pairs

_BEND = 9


def diagram_page(
    title: str,
    picture: Picture,
    paints: Mapping[int, Paint],
    frames: Sequence[tuple[str, Bounds]] = (),
) -> Iterator[str]:
    """`frames` are the names and rectangles of composite states."""
    bounds = enclosing([picture.bounds, *(bounds for _, bounds in frames)])
    return shapes.page(bounds, title, _content(picture, paints, frames))


def _content(
    picture: Picture, paints: Mapping[int, Paint], frames: Iterable[tuple[str, Bounds]]
) -> Iterator[str]:
    for name, bounds in sorted(frames, key=lambda frame: -frame[1].width):
        yield _frame(name, bounds)
    yield from map(_line, picture.routes.values())
    for route in picture.routes.values():
        yield from _texts(route)
    for node in picture.diagram.nodes:
        yield shapes.state(node, picture.boxes[node.key], paints[node.key])


def _frame(name: str, bounds: Bounds) -> str:
    (left, top), (right, bottom) = middle(bounds[:2]), middle(bounds[2:])
    style = f'fill="{GROUP_FILL}" stroke="{GROUP_LINE}" stroke-dasharray="5 3"'
    centre = (left + right) / 2, (top + bottom) / 2
    shape = shapes.rectangle(
        centre, right - left + CELL_WIDTH, bottom - top + CELL_HEIGHT, 10, style
    )
    title = shapes.text((left + 2, top - 3), name, LINE, ' text-anchor="start" font-size="12"')
    return f'<g class="composite">{shape}{title}</g>\n'


def _towards(start: Point, end: Point, distance: float) -> Point:
    """Lines are level or upright."""
    return (
        start[0] + sign(end[0] - start[0]) * distance,
        start[1] + sign(end[1] - start[1]) * distance,
    )


def _length(start: Point, end: Point) -> float:
    return abs(end[0] - start[0]) + abs(end[1] - start[1])


def _line(route: Route) -> str:
    """From under the source to the rim of the target, with each corner rounded."""
    last, aim = middle(route.points[-1]), middle(route.aim)
    tip = _towards(last, aim, _length(last, aim) / 2)
    base = _towards(tip, last, shapes.ARROW_LENGTH)
    points = [middle(route.origin), *map(middle, route.corners), base]
    path = f"M{pairs(points[0])}"
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_BEND, _length(before, corner) / 2, _length(corner, after) / 2)
        path += f" L{pairs(_towards(corner, before, radius))}"
        path += f" Q{pairs(corner, _towards(corner, after, radius))}"
    return shapes.path(f"{path} L{pairs(base)}") + shapes.arrowhead(base, tip) + "\n"


def _texts(route: Route) -> Iterator[str]:
    """The label, in a gap of its line, and the names that stand in for states in a stub."""
    for cell, text in route.texts:
        is_label, cells = (cell, text) not in route.names, cell_len(text)
        centre = middle(cell, cells)
        width = cells * shapes.LETTER_WIDTH + 6 if is_label else cells * CELL_WIDTH
        yield shapes.rectangle(centre, width, shapes.FONT_SIZE + 4, 4, f'fill="{PAPER}"')
        yield shapes.text(centre, text.strip(), INK, "" if is_label else ' font-style="italic"')
