"""The order in which a reader meets the states of a diagram."""

from __future__ import annotations

from collections import deque
from functools import cached_property

from lotus_tui.drawing.graph.diagram import Diagram


class Structure:
    """A breadth-first forest from the initial state, then from whatever that does not reach."""

    def __init__(self, diagram: Diagram) -> None:
        self.edges = [edge for edge in diagram.edges if not edge.is_loop]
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
