"""Boxes and routes turned into characters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from lotus_tui.drawing.graph.diagram import Node
from lotus_tui.drawing.graph.geometry import Box, Cell, Route
from lotus_tui.drawing.graph.text import more_mark, same_width_ascii, shown, text_width


class Role(Enum):
    STATE = auto()
    LINE = auto()
    LABEL = auto()
    ARROW = auto()
    MARK = auto()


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
_TO_ASCII = str.maketrans("─│┌┐└┘├┤┼►◄▲▼", "-|..''++|><^v")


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
            rows[y].append(Span(x, text, Role.LABEL, (key,)))
    for ((x, y), (aim_x, aim_y)), keys in heads.items():
        rows[y].append(Span(x, _ARROWS[aim_x - x, aim_y - y], Role.ARROW, keys))
    for y, span in _line_spans(routes):
        rows[y].append(span)
    return {y: sorted(spans, key=lambda span: span.x) for y, spans in rows.items()}


def in_ascii(span: Span) -> Span:
    return span._replace(text=same_width_ascii(span.text.translate(_TO_ASCII)))


def _state_spans(node: Node, box: Box) -> Iterator[Span]:
    keys, mark = (node.key,), more_mark(node)
    opening, closing = node.shape.value
    padding = box.width - 2 * len(opening) - text_width(node.name) - len(mark)
    head = opening + " " * (padding // 2) + shown(node.name)
    tail = " " * (padding - padding // 2) + closing
    if node.initial:
        yield Span(box.x - 1, "►", Role.MARK, keys)
    if mark:
        tail_x = box.x + box.width - len(tail)
        yield Span(box.x, head, Role.STATE, keys)
        yield Span(tail_x - len(mark), mark, Role.MARK, keys)
        yield Span(tail_x, tail, Role.STATE, keys)
    else:
        yield Span(box.x, head + tail, Role.STATE, keys)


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
