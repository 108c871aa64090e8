"""What is possible at all, found without arithmetic."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lotus_tui.graphs.arrays import marked
from lotus_tui.graphs.digraph import in_terminal_set, reachable, strong_components
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job

SMALL = 400
"""Up to this many edges, plain arithmetic is done before SciPy has been set up."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges are in order of their sources, and every node has at least one."""

    size: int
    source: Indices
    target: Indices

    @property
    def is_small(self) -> bool:
        return len(self.source) <= SMALL

    def only(self, nodes: Indices | int) -> Mask:
        return marked(self.size, nodes)

    def predecessors(self, goal: Mask) -> Mask:
        """The nodes with an edge into `goal`."""
        return self.nodes(self.source[goal[self.target]])

    def reaching(self, goal: Mask, through: Mask, job: Job) -> Mask:
        """`goal`, and the nodes that can get there while staying in `through`."""
        usable = (through & ~goal)[self.source]
        return reachable(goal, self.target[usable], self.source[usable], job)

    def reached(self, start: Mask, through: Mask, job: Job | None = None) -> Mask:
        """`start`, and where it leads when only nodes of `through` may be left."""
        usable = through[self.source]
        return reachable(start, self.source[usable], self.target[usable], job or Job())

    def bottom_components(self, job: Job) -> Indices:
        """A number for each node's strongly connected component; -1 if that can be left."""
        component = strong_components(self.size, self.source, self.target, job)
        return np.where(in_terminal_set(component, self.source, self.target), component, -1)
