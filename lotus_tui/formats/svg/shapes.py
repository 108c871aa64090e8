"""SVG shapes and text, on a grid of terminal cells."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape

from rich.cells import cell_len

from lotus_tui.drawing.graph import Box, Node, Shape
from lotus_tui.drawing.graph.geometry import Bounds, Cell
from lotus_tui.formats.lotus_xml.values import holdable
from lotus_tui.formats.palette import INK, LINE, PAPER, Paint
from lotus_tui.model.text import printable

Point = tuple[float, float]

CELL_WIDTH, CELL_HEIGHT = 10, 26
FONT_SIZE = 14
LETTER_WIDTH = 0.6 * FONT_SIZE
ARROW_LENGTH, _ARROW_HALF_WIDTH = 9, 4
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
_MARGIN, _TITLE_HEIGHT = 24, 36


def page(bounds: Bounds, title: str, content: Iterable[str]) -> Iterator[str]:
    """A whole document. Text in `content` is centred on its point."""
    title = printable(title)
    left = (bounds.left - 1) * CELL_WIDTH - _MARGIN
    top = bounds.top * CELL_HEIGHT - _MARGIN - _TITLE_HEIGHT
    width = max(bounds.width + 1, cell_len(title)) * CELL_WIDTH + 2 * _MARGIN
    height = bounds.height * CELL_HEIGHT + 2 * _MARGIN + _TITLE_HEIGHT
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{left} {top} {width} {height}" '
        f'font-family="{_FONTS}" font-size="{FONT_SIZE}">\n'
        f"<title>{_escaped(title)}</title>\n"
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{PAPER}"/>\n'
    )
    yield text(
        (left + _MARGIN, top + _MARGIN + 8), title, INK, ' font-size="16" font-weight="bold"'
    )
    yield '<g text-anchor="middle" stroke-linejoin="round">\n'
    yield from content
    yield "</g>\n</svg>\n"


def middle(cell: Cell, width: int = 1) -> Point:
    return (cell[0] + width / 2) * CELL_WIDTH, (cell[1] + 0.5) * CELL_HEIGHT


def pairs(*points: Point) -> str:
    return " ".join(f"{x:.9g},{y:.9g}" for x, y in points)


def path(steps: str, colour: str = LINE, style: str = "") -> str:
    return f'<path d="{steps}" fill="none" stroke="{colour}" stroke-width="1.4"{style}/>'


def arrowhead(base: Point, tip: Point, colour: str = LINE) -> str:
    x, y = base
    across, down = (0, _ARROW_HALF_WIDTH) if y == tip[1] else (_ARROW_HALF_WIDTH, 0)
    corners = pairs(tip, (x - across, y - down), (x + across, y + down))
    return f'<polygon class="arrowhead" points="{corners}" fill="{colour}"/>'


def state(node: Node, box: Box, paint: Paint, height: int = CELL_HEIGHT) -> str:
    x, y = centre = middle((box.x, box.y), box.width)
    width = box.width * CELL_WIDTH
    outline = f'stroke="{INK}" stroke-width="1.2"'
    style = f'fill="{paint.fill}" {outline}'
    if node.shape is Shape.ERROR:
        shape = f'<polygon points="{_octagon(centre, width, height)}" {style}/>'
    else:
        shape = rectangle(centre, width, height, 8, style)
    if node.shape is Shape.FINAL:
        shape += rectangle(centre, width - 6, height - 6, 5, f'fill="none" {outline}')
    if node.initial:
        rim = x - width / 2
        marker = pairs((rim - 1, y), (rim - 10, y - 7), (rim - 10, y + 7))
        shape += f'<polygon class="initial" points="{marker}" fill="{INK}"/>'
    return f'<g class="state">{shape}{text(centre, node.name, paint.ink).rstrip()}</g>\n'


def _octagon(centre: Point, width: float, height: float, cut: float = 7) -> str:
    x, y = centre
    right, down = width / 2, height / 2
    half = [(right - cut, -down), (right, cut - down), (right, down - cut), (right - cut, down)]
    return pairs(*((x + side * dx, y + side * dy) for side in (1, -1) for dx, dy in half))


def rectangle(centre: Point, width: float, height: float, radius: int, style: str) -> str:
    x, y = centre[0] - width / 2, centre[1] - height / 2
    size = f'width="{width:.9g}" height="{height:.9g}"'
    return f'<rect x="{x:.9g}" y="{y:.9g}" {size} rx="{radius}" {style}/>'


def text(at: Point, words: str, colour: str = INK, style: str = "") -> str:
    baseline = at[1] + 0.35 * FONT_SIZE
    return (
        f'<text x="{at[0]:.9g}" y="{baseline:.9g}" fill="{colour}"{style} xml:space="preserve">'
        f"{_escaped(words)}</text>\n"
    )


def _escaped(words: str) -> str:
    return escape(holdable(words), quote=False)
