"""What is possible at all, found without arithmetic. Small graphs do without SciPy."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lotus_tui.model.column import Indices, Mask

SMALL = 400
"""Up to this many edges, plain Python is done before SciPy has been set up."""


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
        marked = np.zeros(self.size, np.bool_)
        marked[nodes] = True
        return marked

    def just_before(self, goal: Mask) -> Mask:
        """The nodes with an edge into `goal`."""
        return self.only(self.source[goal[self.target]])

    def reaching(self, goal: Mask, through: Mask) -> Mask:
        """`goal`, and the nodes that can get there while staying in `through`."""
        usable = (through & ~goal)[self.source]
        return self._spread(goal, self.target[usable], self.source[usable])

    def reached(self, start: Mask, through: Mask) -> Mask:
        """`start`, and where it leads when only nodes of `through` may be left."""
        usable = through[self.source]
        return self._spread(start, self.source[usable], self.target[usable])

    def bottom_components(self) -> Indices:
        """A number for each node's strongly connected component; -1 if that can be left."""
        component = self._components()
        left = component[self.source] != component[self.target]
        return np.where(self.only(component[self.source[left]])[component], -1, component)

    def _components(self) -> Indices:
        if not self.is_small:
            from lotus_tui.analysis.markov.sparse import strong_components

            return strong_components(self.size, self.source, self.target)
        leads = np.eye(self.size, dtype=np.bool_)
        leads[self.source, self.target] = True
        for middle in range(self.size):
            leads[leads[:, middle]] |= leads[middle]
        first_of_its_kind: Indices = np.argmax(leads & leads.T, axis=1)
        return first_of_its_kind

    def _spread(self, seeds: Mask, tails: Indices, heads: Indices) -> Mask:
        if not seeds.any() or not len(tails):
            return seeds.copy()
        if not self.is_small:
            from lotus_tui.analysis.markov.sparse import reachable

            return self.only(reachable(self.size, np.flatnonzero(seeds), tails, heads))
        onward: dict[int, list[int]] = {}
        for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
            onward.setdefault(tail, []).append(head)
        found = np.flatnonzero(seeds).tolist()
        for node in found:
            found += onward.pop(node, ())
        return self.only(np.array(found))
