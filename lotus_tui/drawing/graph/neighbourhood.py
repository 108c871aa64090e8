"""A machine too large to read, shown around one state: ways in on the left, out on the right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lotus_tui.drawing.graph.astar import StepBudget
from lotus_tui.drawing.graph.compaction import compacted
from lotus_tui.drawing.graph.diagram import (
    Diagram,
    Edge,
    Node,
    edge_of,
    node_of,
    padded_width,
    text_width,
)
from lotus_tui.drawing.graph.geometry import Bounds, Box
from lotus_tui.drawing.graph.picture import Picture
from lotus_tui.drawing.graph.routing import Router

if TYPE_CHECKING:
    from lotus_tui.model.machine import Machine

_OUT, _IN = 1, -1
_MOST_STATES = 30
_BRANCHES = 3
"""How many transitions are followed from each state but the middle one."""
_STEPS, _STEPS_FOR_EXTRAS = 6000, 700
_EXTRAS_TRIED = 12


@dataclass(eq=False)
class _Twig:
    """A state of the view, in a tree that grows from the middle state."""

    state: int
    node: Node
    depth: int
    """Negative on the left."""
    edges: list[Edge] = field(default_factory=list)
    """Those that join it to its parent."""
    children: list[_Twig] = field(default_factory=list)

    @property
    def rows(self) -> int:
        """Its share of the height, counting the blank row below."""
        own = 2 * len(self.edges) + (len(self.edges) > 1)
        return max(own, sum(child.rows for child in self.children))


def around(
    machine: Machine,
    state: int,
    width: int,
    height: int,
    ascii_only: bool = False,
    showing: int | None = None,
) -> Picture:
    """As much of the neighbourhood of state number `state` as fits, outgoing transitions first.

    Transition number `showing`, which starts or ends at `state`, is drawn even if it does not fit.
    """
    view = _View(machine, state, width, height, ascii_only)
    view.grow(showing)
    return view.picture(showing)


class _View:
    def __init__(
        self, machine: Machine, state: int, width: int, height: int, ascii_only: bool
    ) -> None:
        self.machine, self.ascii_only = machine, ascii_only
        self.width, self.height = width, height
        self.middle = _Twig(state, self._node(state), 0)
        self.twigs = {state: self.middle}
        self.sides: dict[int, list[_Twig]] = {_OUT: [], _IN: []}
        self.loops: list[Edge] = []
        self.taken: set[int] = set()

    def _node(self, state: int) -> Node:
        """With all its transitions counted as left out, until some are drawn."""
        machine = self.machine
        outgoing = machine.outgoing(state)
        first, last = machine.predecessors.starts[state : state + 2].tolist()
        loops = int((machine.target[outgoing] == state).sum())
        node = node_of(machine, state, self.ascii_only)
        return replace(node, more=len(outgoing) + last - first - loops, position=None, cell=None)

    def _steps(self, state: int, way: int) -> list[int]:
        return self.machine.outgoing(state) if way == _OUT else self.machine.incoming(state)

    def grow(self, showing: int | None) -> None:
        steps = [
            step
            for way in (_OUT, _IN)
            for step in self._steps(self.middle.state, way)[: self.height]
        ]
        for step in steps:
            self._take(self.middle, step)
        if showing is not None and showing not in self.taken:
            # Start again from it. While it fits anyway, the view stays as it was.
            self.twigs, self.sides = {self.middle.state: self.middle}, {_OUT: [], _IN: []}
            self.loops, self.taken = [], set()
            self._take(self.middle, showing, forced=True)
            for step in steps:
                self._take(self.middle, step)
        for way in (_OUT, _IN):
            level = self.sides[way]
            while level and len(self.twigs) < _MOST_STATES:
                self._grow_level(level, way)
                level = [child for twig in level for child in twig.children]

    def _grow_level(self, level: list[_Twig], way: int) -> None:
        """One transition from each state in turn, so that none takes all the room."""
        far_ends = self.machine.target if way == _OUT else self.machine.source
        choices = [self._steps(twig.state, way)[: 3 * _BRANCHES] for twig in level]
        for _ in range(_BRANCHES if way == _OUT else 1):
            for twig, steps in zip(level, choices, strict=True):
                step = next((step for step in steps if int(far_ends[step]) not in self.twigs), None)
                if step is not None and len(self.twigs) < _MOST_STATES:
                    steps.remove(step)
                    self._take(twig, step)

    def _take(self, parent: _Twig, step: int, forced: bool = False) -> None:
        """Add transition `step` of `parent`, if the view still fits with it."""
        if step in self.taken:
            return
        source, target = int(self.machine.source[step]), int(self.machine.target[step])
        way, other = (_OUT, target) if source == parent.state else (_IN, source)
        siblings = self.sides[way] if parent is self.middle else parent.children
        is_new = other not in self.twigs
        if is_new:
            self.twigs[other] = _Twig(other, self._node(other), parent.depth + way)
            siblings.append(self.twigs[other])
        edges = self.loops if source == target else self.twigs[other].edges
        edges.append(edge_of(self.machine, step, self.ascii_only))
        if forced or self._fits():
            self.taken.add(step)
            return
        edges.pop()
        if is_new:
            del self.twigs[siblings.pop().state]

    def _ladder_rows(self) -> int:
        return len(self.loops) + 1 if self.loops else 0

    def _fits(self) -> bool:
        rows = max(sum(twig.rows for twig in side) for side in self.sides.values())
        if self._ladder_rows() + max(rows - 1, 1) > self.height:
            return False
        return self._columns()[1] <= self.width

    def _box_width(self, twig: _Twig) -> int:
        if twig is not self.middle:
            return padded_width(twig.node, 2 * (len(twig.edges) + len(twig.children)) - 3)
        ends = sum(len(twig.edges) for side in self.sides.values() for twig in side)
        return padded_width(twig.node, ends + 1 if self.loops or ends < 8 else ends * 2 // 3 + 3)

    def _columns(self) -> tuple[dict[int, int], int]:
        """The first column of the states at each depth, and the width of the whole."""
        widths: Counter[int] = Counter()
        gaps: Counter[int] = Counter()
        for twig in self.twigs.values():
            widths[twig.depth] = max(widths[twig.depth], self._box_width(twig))
            after = twig.depth - (twig.depth > 0)
            for edge in twig.edges:
                gaps[after] = max(gaps[after], text_width(edge.label) + 4 + twig.node.initial)
        columns, x = {}, 1
        for depth in sorted(widths):
            columns[depth] = x
            x += widths[depth] + gaps[depth]
        ladder = max((text_width(edge.label) + 1 for edge in self.loops), default=0)
        return columns, max(x, columns[0] + widths[0] + ladder)

    def _rows(self, twigs: Iterable[_Twig], y: int) -> Iterator[tuple[_Twig, int]]:
        for twig in twigs:
            yield twig, y
            yield from self._rows(twig.children, y)
            y += twig.rows

    def _boxes(self) -> dict[int, Box]:
        """Each side is centred on the middle state, or hangs below it if that has a ladder."""
        columns, _ = self._columns()
        heights = {way: sum(twig.rows for twig in side) for way, side in self.sides.items()}
        tallest = max(heights, key=heights.__getitem__)
        above = 0 if self.loops else self._rows_above(self.sides[tallest], self.height)
        places = [(self.middle, 0)]
        for way, side in self.sides.items():
            lowest = heights[way] - 1 - (max(self.height, heights[way] - 1) - above)
            places += self._rows(side, -max(self._rows_above(side, above), lowest))
        return {t.node.key: Box(columns[t.depth], y, self._box_width(t)) for t, y in places}

    @staticmethod
    def _rows_above(side: list[_Twig], most: int) -> int:
        rows = 0
        for twig in side[: (len(side) - 1) // 2]:
            rows += twig.rows if rows + twig.rows <= most else 0
        return rows

    def _extras(self) -> list[Edge]:
        """Other transitions between the states in view."""
        steps = [
            step
            for state in self.twigs
            if state != self.middle.state
            for step in self.machine.outgoing(state)[: 3 * _BRANCHES]
            if step not in self.taken and int(self.machine.target[step]) in self.twigs
        ]
        return [edge_of(self.machine, step, self.ascii_only) for step in steps[:_EXTRAS_TRIED]]

    def picture(self, showing: int | None) -> Picture:
        boxes, extras = self._boxes(), self._extras()
        edges = self.loops + [edge for twig in self.twigs.values() for edge in twig.edges]
        nodes = tuple(twig.node for twig in self.twigs.values())
        diagram = Diagram(nodes, (*edges, *extras))
        router = Router(diagram, boxes, self._window(Picture(diagram, boxes, {}).bounds))
        # One line to each state first, so that second lines cannot shut any out.
        firsts = [twig.edges[0] for twig in self.twigs.values() if twig.edges]
        budget = StepBudget(_STEPS)
        router.connect(firsts + self.loops, budget)
        router.connect((edge for edge in edges if edge.key not in router.routes), budget)
        router.connect_plainly(extras, StepBudget(_STEPS_FOR_EXTRAS))
        drawn = [edge for edge in diagram.edges if edge.key in router.routes or edge.key == showing]
        return self._counted(router, drawn)

    def _window(self, states: Bounds) -> Bounds:
        top = min(states.top, -self._ladder_rows())
        top -= min(max(self.height - (states.bottom - top + 1), 0) // 3, 2)
        right = max(self.width, self._columns()[1]) - 1
        return Bounds(0, top, right, max(top + self.height - 1, states.bottom))

    def _counted(self, router: Router, drawn: list[Edge]) -> Picture:
        """The picture of `drawn` alone, with each state marked by what it still lacks."""
        ends = Counter(end for edge in drawn for end in {edge.source, edge.target})
        nodes = tuple(
            replace(twig.node, more=twig.node.more - ends[twig.node.key])
            for twig in self.twigs.values()
            if ends[twig.node.key] or twig is self.middle
        )
        boxes = {node.key: router.boxes[node.key] for node in nodes}
        diagram = Diagram(nodes, tuple(drawn))
        return compacted(Router(diagram, boxes, router.window, router.routes).finish())
