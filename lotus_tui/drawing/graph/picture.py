"""A finished drawing: boxes and routes, painted as rows of characters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from rich.cells import cell_len

from lotus_tui.drawing.graph.diagram import (
    Diagram,
    Node,
    same_width_ascii,
    shown,
    text_width,
)
from lotus_tui.drawing.graph.geometry import Bounds, Box, Cell, Route, enclosing


@dataclass(frozen=True, eq=False)
class Picture:
    """Coordinates may be negative; they keep their meaning from one `redraw` to the next."""

    diagram: Diagram
    boxes: Mapping[int, Box]
    """By node key."""
    routes: Mapping[int, Route]
    """By edge key."""
    _ascii_rows: dict[int, list[Span]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def bounds(self) -> Bounds:
        parts = [route.bounds for route in self.routes.values()]
        for node in self.diagram.nodes:
            box = self.boxes[node.key]
            parts.append(Bounds(box.x - node.initial, box.y, box.right, box.y))
        return enclosing(parts)

    @property
    def left(self) -> int:
        return self.bounds.left

    @property
    def top(self) -> int:
        return self.bounds.top

    @property
    def width(self) -> int:
        return self.bounds.width

    @property
    def height(self) -> int:
        return self.bounds.height

    @cached_property
    def cells(self) -> Mapping[int, Cell]:
        """What to store in each `Node.cell` to get this arrangement again."""
        return {key: box.cell for key, box in self.boxes.items()}

    @cached_property
    def stub_count(self) -> int:
        return sum(route.stub for route in self.routes.values())

    @cached_property
    def _edge_keys(self) -> dict[int, int]:
        return {number: edge.key for edge in self.diagram.edges for number in edge.transitions}

    def edge_of(self, transition: int) -> int | None:
        """The key of the edge that shows a transition, if one does."""
        return self._edge_keys.get(transition)

    @cached_property
    def _rows(self) -> dict[int, list[Span]]:
        return paint(self.diagram.nodes, self.boxes, self.routes)

    def spans(self, y: int, ascii_only: bool = False) -> list[Span]:
        """Row `y` from left to right, without its blanks. The list is shared: do not change it."""
        spans = self._rows.get(y, [])
        if not ascii_only:
            return spans
        if y not in self._ascii_rows:
            self._ascii_rows[y] = [in_ascii(span) for span in spans]
        return self._ascii_rows[y]

    def at(self, x: int, y: int) -> Span | None:
        return next((span for span in self.spans(y) if 0 <= x - span.x < cell_len(span.text)), None)

    def lines(self, ascii_only: bool = False) -> list[str]:
        rows = range(self.top, self.top + self.height)
        return [row_text(self.spans(y, ascii_only), self.left) for y in rows]

    def nearest(self, key: int, dx: int, dy: int) -> int | None:
        """The state that an arrow key leads to from state `key`, if any lies that way."""
        x, y = self.cells[key]
        found = []
        for other, (other_x, other_y) in self.cells.items():
            # A row counts for three columns, as states are spaced.
            across, down = other_x - x, 3 * (other_y - y)
            ahead, aside = across * dx + down * dy, abs(across * dy - down * dx)
            if ahead > 0:
                found.append((aside > 2 * ahead, ahead + 3 * aside, other))
        return min(found)[-1] if found else None


class Role(Enum):
    STATE = auto()
    LINE = auto()
    LABEL = auto()
    ARROW = auto()
    MARK = auto()
    NAME = auto()
    """In place of a state that is drawn elsewhere."""
    FRAME = auto()
    """The edge or name of a composite state, or a remark."""


class Span(NamedTuple):
    """Neighbouring cells of one row that belong to the same things."""

    x: int
    text: str
    role: Role
    keys: tuple[int, ...]
    """The node's key for STATE and MARK; otherwise those of the edges that use the cells."""


_ARMS = {(-1, 0): 1, (1, 0): 2, (0, -1): 4, (0, 1): 8}
_LINE_WITH_ARMS = "   ─ ┘└┴ ┐┌┬│┤├┼"
_ARROWS = {(-1, 0): "◄", (1, 0): "►", (0, -1): "▲", (0, 1): "▼"}
_TO_ASCII = str.maketrans("─│┌┐└┘├┤┼►◄▲▼┬•↓↳·", "-|..''++|><^v+*v\\:")


def paint(
    nodes: Iterable[Node], boxes: Mapping[int, Box], routes: Mapping[int, Route]
) -> dict[int, list[Span]]:
    """The spans of every row that has any, from left to right."""
    rows: dict[int, list[Span]] = defaultdict(list)
    for node in nodes:
        rows[boxes[node.key].y] += _state_spans(node, boxes[node.key])
    heads: dict[tuple[Cell, Cell], tuple[int, ...]] = defaultdict(tuple)
    for key, route in routes.items():
        heads[route.points[-1], route.aim] += (key,)
        for (x, y), text in route.texts:
            role = Role.NAME if ((x, y), text) in route.names else Role.LABEL
            rows[y].append(Span(x, text, role, (key,)))
    for ((x, y), (aim_x, aim_y)), keys in heads.items():
        rows[y].append(Span(x, _ARROWS[aim_x - x, aim_y - y], Role.ARROW, keys))
    for y, span in _line_spans(routes):
        rows[y].append(span)
    return {y: sorted(spans, key=lambda span: span.x) for y, spans in rows.items()}


def in_ascii(span: Span) -> Span:
    return span._replace(text=same_width_ascii(span.text.translate(_TO_ASCII)))


def row_text(spans: Iterable[Span], left: int = 0) -> str:
    pieces, x = [], left
    for span in spans:
        pieces += [" " * (span.x - x), span.text]
        x = span.x + cell_len(span.text)
    return "".join(pieces)


def _state_spans(node: Node, box: Box) -> Iterator[Span]:
    opening, closing = node.shape.value
    padding = box.width - 2 * len(opening) - text_width(node.name)
    name = " " * (padding // 2) + shown(node.name) + " " * (padding - padding // 2)
    if node.initial:
        yield Span(box.x - 1, "►", Role.MARK, (node.key,))
    yield Span(box.x, opening + name + closing, Role.STATE, (node.key,))


def _line_spans(routes: Mapping[int, Route]) -> Iterator[tuple[int, Span]]:
    # Crossings and the rungs of a ladder need no special case: their arms add up.
    arms: dict[Cell, int] = defaultdict(int)
    users: dict[Cell, tuple[int, ...]] = defaultdict(tuple)
    for key, route in routes.items():
        for (from_x, from_y), (x, y), (to_x, to_y) in route.steps():
            if (x, y) not in route.label_cells:
                arms[x, y] |= _ARMS[from_x - x, from_y - y] | _ARMS[to_x - x, to_y - y]
                users[x, y] += (key,)
    for (x, y), keys in users.items():
        if users.get((x - 1, y)) != keys:
            text = ""
            while users.get((x + len(text), y)) == keys:
                text += _LINE_WITH_ARMS[arms[x + len(text), y]]
            yield y, Span(x, text, Role.LINE, keys)
