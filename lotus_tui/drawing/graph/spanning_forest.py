"""A diagram's breadth-first spanning forest, which gives its reading order and main path."""

from __future__ import annotations

from collections import defaultdict, deque
from functools import cached_property

from lotus_tui.drawing.graph.diagram import Diagram


class SpanningForest:
    """A breadth-first forest from the initial state, then from whatever that does not reach."""

    def __init__(self, diagram: Diagram) -> None:
        self.edges = [edge for edge in diagram.edges if not (edge.is_loop or edge.is_cut)]
        self.successors: dict[int, list[int]] = {node.key: [] for node in diagram.nodes}
        self.neighbours: dict[int, list[int]] = {node.key: [] for node in diagram.nodes}
        for source, target in dict.fromkeys((edge.source, edge.target) for edge in self.edges):
            self.successors[source].append(target)
            self.neighbours[source].append(target)
            self.neighbours[target].append(source)
        self.depth: dict[int, int] = {}
        """In the order of the search."""
        self.parent: dict[int, int] = {}
        self.children: dict[int, list[int]] = {node.key: [] for node in diagram.nodes}
        self.roots: list[int] = []
        entered = {edge.target for edge in self.edges}
        for node in sorted(diagram.nodes, key=lambda node: (not node.initial, node.key in entered)):
            if node.key not in self.depth:
                self._explore(node.key)

    def _explore(self, root: int) -> None:
        self.roots.append(root)
        self.depth[root] = 0
        queue = deque([root])
        while queue:
            key = queue.popleft()
            for child in self.successors[key]:
                if child not in self.depth:
                    self.depth[child], self.parent[child] = self.depth[key] + 1, key
                    self.children[key].append(child)
                    queue.append(child)

    @cached_property
    def reach(self) -> dict[int, int]:
        """The length of the longest branch below each state."""
        reach: dict[int, int] = {}
        for key in reversed(self.depth):
            reach[key] = max((reach[child] + 1 for child in self.children[key]), default=0)
        return reach

    @cached_property
    def main_path(self) -> list[int]:
        """The longest branch from the first root; of equals, the one that leads on."""
        path = self.roots[:1]
        while path and (children := self.children[path[-1]]):
            path.append(max(children, key=lambda key: (self.reach[key], len(self.successors[key]))))
        return path

    @cached_property
    def main_path_stands_out(self) -> bool:
        """Whether it is the only shortest way to its end, which no way through a grid is."""
        main = set(self.main_path)
        return all(
            edge.source in main or self.depth[edge.source] >= self.depth[edge.target]
            for edge in self.edges
            if edge.target in main
        )

    @cached_property
    def is_tree(self) -> bool:
        """Whether it branches, and no two branches meet; a few edges may lead back."""
        others = [edge for edge in self.edges if self.parent.get(edge.target) != edge.source]
        return (
            any(len(children) > 1 for children in self.children.values())
            and 3 * len(others) <= len(self.edges)
            and all(self._descends(edge.source, edge.target) for edge in others)
        )

    def _descends(self, key: int, ancestor: int) -> bool:
        while key != ancestor and key in self.parent:
            key = self.parent[key]
        return key == ancestor


def placing_order(forest: SpanningForest) -> list[int]:
    """Follow the main path, but close each short cycle at once, while there is room for it."""
    rank = {key: number for number, key in enumerate(forest.depth)}
    main = set(forest.main_path)
    placed: dict[int, int] = {}
    touching: dict[int, set[int]] = defaultdict(set)

    def urgency(key: int) -> tuple[int, bool, int, bool, int]:
        closes = any(touching[o] - touching[key] for o in forest.neighbours[key] if o in waiting)
        led_to = forest.parent.get(key) in placed
        return (
            len(touching[key]),
            led_to,
            -forest.depth[key] + 2 * closes,
            key in main,
            -rank[key],
        )

    waiting: set[int] = set()
    while len(placed) < len(rank):
        key = max(waiting, key=urgency) if waiting else next(k for k in rank if k not in placed)
        placed[key] = len(placed)
        waiting.discard(key)
        for other in forest.neighbours[key]:
            if other not in placed:
                waiting.add(other)
                touching[other].add(key)
    return list(placed)
