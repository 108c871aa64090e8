"""Layered (Sugiyama) layout: rows of states and of labels, with routing channels between.

It needs no search, so it serves machines of any size, but it is taller than a lattice.
Between two layers of states are as many of labels as the width demands. A long edge has a slot
in each layer that it passes.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean, median_low
from typing import NamedTuple

from lotus_tui.drawing.graph.compaction import compacted
from lotus_tui.drawing.graph.diagram import Diagram, Edge, Node, padded_width, shown, text_width
from lotus_tui.drawing.graph.fixed_routes import side_ladder
from lotus_tui.drawing.graph.geometry import Box, Cell, Route, route_through
from lotus_tui.drawing.graph.picture import Picture
from lotus_tui.drawing.graph.spanning_forest import SpanningForest
from lotus_tui.model.job import Job

_SWEEPS = 4


@dataclass(eq=False)
class _Slot:
    """A state, a label or a passing line, with the cells it takes on each side of column `x`."""

    layer: int
    left: int = 0
    right: int = 0
    x: int = 0
    above: dict[int, _Slot] = field(default_factory=dict)
    """The next slot of each edge, by the edge's key."""
    below: dict[int, _Slot] = field(default_factory=dict)


def in_layers(diagram: Diagram, forest: SpanningForest, width: int, job: Job) -> Picture:
    return compacted(_Layers(diagram, forest, width, job).picture())


def _ranks(diagram: Diagram, forest: SpanningForest, width: int) -> dict[int, int]:
    """Each state in the first row below its parent that has room and none of its neighbours."""
    labels: dict[int, int] = defaultdict(int)
    for edge in diagram.edges:
        labels[edge.target] += text_width(edge.label) + 4
    needs = {node.key: max(text_width(node.name) + 8, labels[node.key]) for node in diagram.nodes}
    filled: dict[int, int] = defaultdict(int)
    ranks: dict[int, int] = {}
    # In a wide machine, narrow rows would only trade states for passing lines.
    room = max(width * 2 // 3, sum(needs.values()) // (2 * max(forest.depth.values()) + 8))
    last_root = 0
    for key in forest.depth:
        rank = ranks[forest.parent[key]] + 1 if key in forest.parent else last_root
        barred = {ranks.get(other) for other in forest.neighbours[key]}
        while rank in barred or (filled[rank] and filled[rank] + needs[key] > room):
            rank += 1
        ranks[key] = rank
        filled[rank] += needs[key]
        last_root = last_root if key in forest.parent else rank
    return ranks


def _tiers(
    forest: SpanningForest, ranks: Mapping[int, int], width: int
) -> dict[int, tuple[int, int]]:
    """For each label, the rank it lies below and the first tier there that has room for it."""
    passing: Counter[int] = Counter()
    for edge in forest.edges:
        passing.update(range(*sorted((ranks[edge.source], ranks[edge.target]))))
    filled: Counter[tuple[int, int]] = Counter()
    tiers = {}
    for edge in forest.edges:
        rank = ranks[edge.source] - (ranks[edge.target] < ranks[edge.source])
        # Where the lines alone are too many, stacking every label would gain nothing.
        room = max(width - 4 - 2 * passing[rank], width // 4)
        need, tier = _even(text_width(edge.label) + 1), 0
        while filled[rank, tier] and filled[rank, tier] + need > room:
            tier += 1
        filled[rank, tier] += need
        tiers[edge.key] = rank, tier
    return tiers


class _Layers:
    def __init__(self, diagram: Diagram, forest: SpanningForest, width: int, job: Job) -> None:
        self.diagram, self.width, self.job = diagram, width, job
        ranks = _ranks(diagram, forest, width)
        tiers = _tiers(forest, ranks, width)
        heights = [2] * max(ranks.values())
        for rank, tier in tiers.values():
            heights[rank] = max(heights[rank], tier + 2)
        starts = list(accumulate(heights, initial=0))
        self.states = {key: _Slot(starts[rank]) for key, rank in ranks.items()}
        self.layers: list[list[_Slot]] = [[] for _ in range(starts[-1] + 1)]
        for slot in self.states.values():
            self.layers[slot.layer].append(slot)
        self.loops: dict[int, list[Edge]] = defaultdict(list)
        for edge in diagram.edges:
            if edge.is_loop:
                self.loops[edge.source].append(edge)
        self.labels: dict[int, _Slot] = {}
        for edge in forest.edges:
            rank, tier = tiers[edge.key]
            self._thread(edge, starts[rank] + 1 + tier)
        self.widths = {node.key: self._size(node) for node in diagram.nodes}

    def _thread(self, edge: Edge, label_layer: int) -> None:
        """Give `edge` a slot in each layer between its states."""
        source, target = self.states[edge.source], self.states[edge.target]
        upper, lower = sorted((source, target), key=lambda slot: slot.layer)
        between = [_Slot(layer) for layer in range(upper.layer + 1, lower.layer)]
        for slot in between:
            self.layers[slot.layer].append(slot)
        for high, low in pairwise([upper, *between, lower]):
            high.below[edge.key], low.above[edge.key] = low, high
        label = self.labels[edge.key] = between[label_layer - upper.layer - 1]
        if length := text_width(edge.label):
            label.left, label.right = (length - 1) // 2, length // 2 + 1

    def _size(self, node: Node) -> int:
        slot, loops = self.states[node.key], self.loops.get(node.key, [])
        ports = max(len(slot.above), len(slot.below), 1)
        width = padded_width(node, 2 * (ports // 2 + bool(loops)) * 2 + 1 - 2 * bool(loops))
        slot.left, slot.right = (width - 1) // 2 + 1 + node.initial, width // 2 + 1
        if loops:
            slot.right += max(text_width(edge.label) for edge in loops) + 3
        return width

    def picture(self) -> Picture:
        self._arrange()
        turns: dict[int, list[Cell]] = defaultdict(list)
        ladders: dict[int, int] = defaultdict(int)
        for key, loops in self.loops.items():
            ladders[self.states[key].layer] = max(ladders[self.states[key].layer], len(loops))
        ys = [0]
        for number, (upper, lower) in enumerate(pairwise(self.layers)):
            self.job.tick()
            tops, bottoms = _pins(upper, downwards=True), _pins(lower, downwards=False)
            corners, tracks = cross_channel({key: (x, bottoms[key]) for key, x in tops.items()})
            first_track = ys[-1] + 2 + ladders[number]
            ys.append(first_track + tracks + 1)
            for key, x in tops.items():
                jogs = [(column, first_track + track) for column, track in corners[key]]
                turns[key] += [(x, ys[-2]), *jogs, (bottoms[key], ys[-1])]
        boxes = {
            key: Box.at((slot.x, ys[slot.layer]), self.widths[key])
            for key, slot in self.states.items()
        }
        routes = {}
        for edge in self.diagram.edges:
            if not edge.is_loop:
                routes[edge.key] = self._route(edge, turns[edge.key], ys)
        for key, loops in self.loops.items():
            ladder = side_ladder(boxes[key], [shown(edge.label) for edge in loops], 1, 1, inset=0)
            routes.update(zip((edge.key for edge in loops), ladder, strict=True))
        return Picture(self.diagram, boxes, routes)

    def _route(self, edge: Edge, turns: list[Cell], ys: list[int]) -> Route:
        downwards = self.states[edge.source].layer < self.states[edge.target].layer
        *before, (x, y) = turns if downwards else turns[::-1]
        arrowhead, label = (x, y - 1 if downwards else y + 1), self.labels[edge.key]
        at = (label.x - label.left, ys[label.layer])
        return route_through([*before, arrowhead], shown(edge.label), at)

    def _arrange(self) -> None:
        """Sweep down and up, moving each slot towards those it is joined to."""
        span = max(self.width, *(sum(_pitches(layer)) + 4 for layer in self.layers))
        for sweep in range(2 * _SWEEPS + 1):
            self.job.tick()
            downwards = sweep % 2 == 0
            for layer in self.layers if downwards else self.layers[::-1]:
                wishes = {}
                for slot in layer:
                    joined = slot.above if downwards else slot.below
                    wishes[slot] = fmean(o.x for o in joined.values()) if joined else slot.x
                layer.sort(key=wishes.__getitem__)
                _pack(layer, [wishes[slot] for slot in layer], span)


def _even(number: float) -> int:
    return 2 * int(-(-number // 2))


def _pitches(layer: list[_Slot]) -> list[int]:
    """The least distance of each slot from the one before, and of the right margin."""
    if not layer:
        return []
    between = [_even(first.right + 2 + second.left) for first, second in pairwise(layer)]
    return [_even(layer[0].left), *between, layer[-1].right]


def _pack(layer: list[_Slot], wishes: list[float], span: int) -> None:
    """Put slots on even columns, in order, as near their wishes as the others allow."""
    pitches = _pitches(layer)
    spare = max(span - 1 - sum(pitches), 0) // 2 * 2
    # Slots that push against each other move as one block, by their median wish.
    blocks: list[list[int]] = []
    tight, offset = [], 0
    for wish, pitch in zip(wishes, pitches, strict=False):
        offset += pitch
        tight.append(offset)
        blocks.append([_even(wish) - offset])
        while len(blocks) > 1 and median_low(blocks[-2]) > median_low(blocks[-1]):
            last = blocks.pop()
            blocks[-1] += last
    shifts = [shift for block in blocks for shift in [median_low(block)] * len(block)]
    for slot, x, shift in zip(layer, tight, shifts, strict=True):
        slot.x = x + min(max(shift, 0), spare)


def _pins(layer: list[_Slot], downwards: bool) -> dict[int, int]:
    """The column in which each edge meets this layer, on its lower or its upper side."""
    pins = {}
    for slot in layer:
        joined = slot.below if downwards else slot.above
        keys = sorted(joined, key=lambda key: joined[key].x)
        first = slot.x - len(keys) // 2 * 2
        pins.update({key: first + 2 * number for number, key in enumerate(keys)})
    return pins


class _Jog(NamedTuple):
    key: int
    upper: int
    lower: int


def cross_channel(wires: Mapping[int, tuple[int, int]]) -> tuple[dict[int, list[Cell]], int]:
    """Each wire's corners, as columns and tracks from 0 downwards, and the number of tracks.

    All columns are even, and no two wires share an upper or a lower one.
    """
    corners: dict[int, list[Cell]] = {key: [] for key in wires}
    depth: dict[int, int] = defaultdict(int)
    for key, upper, lower in _in_order(wires):
        columns = range(min(upper, lower), max(upper, lower) + 1, 2)
        track = max(depth[column] for column in columns)
        depth.update(dict.fromkeys(columns, track + 1))
        corners[key] += [(upper, track), (lower, track)]
    return corners, max(depth.values(), default=0)


def _in_order(wires: Mapping[int, tuple[int, int]]) -> list[_Jog]:
    """Jogs from the top down: a column is left by one wire before another comes into it."""
    jogs = [_Jog(key, upper, lower) for key, (upper, lower) in wires.items() if upper != lower]
    # Of wires that go the same way, the one in front goes first, so that they do not cross.
    jogs.sort(key=lambda jog: (0, -jog.upper) if jog.lower > jog.upper else (1, jog.upper))
    leaving = {jog.upper: jog for jog in jogs}
    used = {column for wire in wires.values() for column in wire}
    ordered = []
    for first in jogs:
        chain, column = [], first.upper
        while column in leaving:
            chain.append(leaving.pop(column))
            column = chain[-1].lower
        if chain and column == first.upper:
            # Wires that take each other's columns: one steps aside until the others have moved.
            spare = _free_column(first.upper, used)
            used.add(spare)
            chain = [first._replace(upper=spare), *chain[1:], first._replace(lower=spare)]
        ordered += chain[::-1]
    return ordered


def _free_column(near: int, used: set[int]) -> int:
    distance = 2
    while near + distance in used:
        distance = -distance if distance > 0 and near >= distance else abs(distance) + 2
    return near + distance
