"""SVG: the terminal picture's arrangement, drawn with shapes, curves and arrowheads."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from rich.cells import cell_len

from lotus_tui.drawing.graph import Box, Node, Picture, Route, Shape, diagram_of, lay_out
from lotus_tui.drawing.graph.geometry import Cell, sign
from lotus_tui.drawing.sizes import check_drawable
from lotus_tui.formats.kinds import machines_of
from lotus_tui.formats.lotus_xml.values import holdable
from lotus_tui.formats.palette import INK, LINE, PAPER, Paint, paint_of
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output
from lotus_tui.model.text import printable

Point = tuple[float, float]

_CELL_WIDTH, _CELL_HEIGHT = 10, 26
_FONT_SIZE = 14
_LETTER_WIDTH = 0.6 * _FONT_SIZE
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
_MARGIN, _TITLE_HEIGHT = 24, 36
_BEND = 9
_ARROW_LENGTH, _ARROW_HALF_WIDTH = 9, 4
_FEWEST_COLUMNS = 120
"""A page is not a terminal: a wider picture needs fewer bends."""


def write(project: Project, output: Output) -> Iterator[str]:
    (machine,) = machines_of(project, output, ".svg")
    check_drawable(machine)
    picture = lay_out(diagram_of(machine), max(output.width, _FEWEST_COLUMNS), job=output.job)
    yield from _page(picture, printable(machine.name))
    yield f'<g fill="none" stroke="{LINE}" stroke-width="1.4" stroke-linejoin="round">\n'
    yield from map(_line, picture.routes.values())
    yield '</g>\n<g text-anchor="middle">\n'
    for route in picture.routes.values():
        yield from _texts(route)
    for state, node in enumerate(picture.diagram.nodes):
        yield _state(node, picture.boxes[node.key], paint_of(machine, state))
    yield "</g>\n</svg>\n"


def _page(picture: Picture, title: str) -> Iterator[str]:
    left = (picture.left - 1) * _CELL_WIDTH - _MARGIN
    top = picture.top * _CELL_HEIGHT - _MARGIN - _TITLE_HEIGHT
    width = max(picture.width + 1, cell_len(title)) * _CELL_WIDTH + 2 * _MARGIN
    height = picture.height * _CELL_HEIGHT + 2 * _MARGIN + _TITLE_HEIGHT
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{left} {top} {width} {height}" '
        f'font-family="{_FONTS}" font-size="{_FONT_SIZE}">\n'
        f"<title>{_escaped(title)}</title>\n"
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{PAPER}"/>\n'
    )
    yield _text(
        (left + _MARGIN, top + _MARGIN + 8), title, INK, ' font-size="16" font-weight="bold"'
    )


def _middle(cell: Cell, width: int = 1) -> Point:
    return (cell[0] + width / 2) * _CELL_WIDTH, (cell[1] + 0.5) * _CELL_HEIGHT


def _towards(start: Point, end: Point, distance: float) -> Point:
    """Lines are level or upright."""
    return (
        start[0] + sign(end[0] - start[0]) * distance,
        start[1] + sign(end[1] - start[1]) * distance,
    )


def _length(start: Point, end: Point) -> float:
    return abs(end[0] - start[0]) + abs(end[1] - start[1])


def _pairs(*points: Point) -> str:
    return " ".join(f"{x:.7g},{y:.7g}" for x, y in points)


def _line(route: Route) -> str:
    """From under the source to the rim of the target, with each corner rounded."""
    last, aim = _middle(route.points[-1]), _middle(route.aim)
    tip = _towards(last, aim, _length(last, aim) / 2)
    base = _towards(tip, last, _ARROW_LENGTH)
    points = [_middle(route.origin), *map(_middle, route.corners), base]
    path = f"M{_pairs(points[0])}"
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_BEND, _length(before, corner) / 2, _length(corner, after) / 2)
        path += f" L{_pairs(_towards(corner, before, radius))}"
        path += f" Q{_pairs(corner, _towards(corner, after, radius))}"
    return f'<path d="{path} L{_pairs(base)}"/>{_arrowhead(base, tip)}\n'


def _arrowhead(base: Point, tip: Point) -> str:
    x, y = base
    across, down = (0, _ARROW_HALF_WIDTH) if y == tip[1] else (_ARROW_HALF_WIDTH, 0)
    corners = _pairs(tip, (x - across, y - down), (x + across, y + down))
    return f'<polygon class="arrowhead" points="{corners}" fill="{LINE}" stroke="none"/>'


def _texts(route: Route) -> Iterator[str]:
    """The label, in a gap of its line, and the names that stand in for states in a stub."""
    for cell, text in route.texts:
        is_label = cell == route.label_at
        cells = cell_len(text)
        middle = _middle(cell, cells)
        width = cells * _LETTER_WIDTH + 6 if is_label else cells * _CELL_WIDTH
        yield _rectangle(middle, width, _FONT_SIZE + 4, 4, f'fill="{PAPER}"')
        yield _text(middle, text, INK, "" if is_label else ' font-style="italic"')


def _state(node: Node, box: Box, paint: Paint) -> str:
    x, y = middle = _middle((box.x, box.y), box.width)
    width, height = box.width * _CELL_WIDTH, _CELL_HEIGHT
    outline = f'stroke="{INK}" stroke-width="1.2"'
    style = f'fill="{paint.fill}" {outline}'
    if node.shape is Shape.ERROR:
        shape = f'<polygon points="{_octagon(middle, width, height)}" {style}/>'
    else:
        shape = _rectangle(middle, width, height, 8, style)
    if node.shape is Shape.FINAL:
        shape += _rectangle(middle, width - 6, height - 6, 5, f'fill="none" {outline}')
    if node.initial:
        rim = x - width / 2
        marker = _pairs((rim - 1, y), (rim - 10, y - 7), (rim - 10, y + 7))
        shape += f'<polygon class="initial" points="{marker}" fill="{INK}"/>'
    return f'<g class="state">{shape}{_text(middle, node.name, paint.ink).rstrip()}</g>\n'


def _octagon(middle: Point, width: float, height: float, cut: float = 7) -> str:
    x, y = middle
    right, down = width / 2, height / 2
    half = [(right - cut, -down), (right, cut - down), (right, down - cut), (right - cut, down)]
    return _pairs(*((x + side * dx, y + side * dy) for side in (1, -1) for dx, dy in half))


def _rectangle(middle: Point, width: float, height: float, radius: int, style: str) -> str:
    x, y = middle[0] - width / 2, middle[1] - height / 2
    size = f'width="{width:.7g}" height="{height:.7g}"'
    return f'<rect x="{x:.7g}" y="{y:.7g}" {size} rx="{radius}" {style}/>'


def _text(at: Point, text: str, colour: str, style: str = "") -> str:
    baseline = at[1] + 0.35 * _FONT_SIZE
    return (
        f'<text x="{at[0]:.7g}" y="{baseline:.7g}" fill="{colour}"{style} xml:space="preserve">'
        f"{_escaped(text)}</text>\n"
    )


def _escaped(text: str) -> str:
    return escape(holdable(text), quote=False)
