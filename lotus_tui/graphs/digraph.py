"""Reachability and strongly connected components, for edges from `tails` to `heads`.

Small graphs do without SciPy, which takes longer to import than they do to search.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lotus_tui.graphs.arrays import marked, offsets
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Adjacency

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SMALL = 50_000
"""Up to this many nodes and edges, plain Python is used."""
HUGE = 2_000_000
"""Past this many edges, SciPy's search for components holds the GIL long enough to be felt."""

_CLOSED = 1 << 62


@dataclass(frozen=True, eq=False)
class Digraph:
    """Nodes are the numbers below `size`. Edge `i` goes from `source[i]` to `target[i]`."""

    size: int
    source: Indices
    target: Indices

    @cached_property
    def successors(self) -> Adjacency:
        return Adjacency(self.source, self.size)

    def neighbours(self) -> list[list[int]]:
        """For each node, the targets of its edges, for plain loops."""
        return neighbours(self.size, self.source, self.target)

    def nodes(self, listed: Indices | int) -> Mask:
        return marked(self.size, listed)

    def keeping(self, edges: Indices | Mask) -> Digraph:
        return Digraph(self.size, self.source[edges], self.target[edges])

    def reversed(self) -> Digraph:
        return Digraph(self.size, self.target, self.source)

    def reachable(self, seeds: Mask, job: Job) -> Mask:
        return reachable(seeds, self.source, self.target, job)

    def strong_components(self, job: Job) -> Indices:
        return strong_components(self.size, self.source, self.target, job)

    def in_terminal_set(self, component: Indices) -> Mask:
        return in_terminal_set(component, self.source, self.target)


def neighbours(size: int, tails: Indices, heads: Indices) -> list[list[int]]:
    """For each node, the heads of its edges, for plain loops."""
    ends = heads[np.argsort(tails, kind="stable")].tolist()
    return [ends[start:stop] for start, stop in pairwise(offsets(tails, size).tolist())]


def reachable(seeds: Mask, tails: Indices, heads: Indices, job: Job) -> Mask:
    """`seeds`, and all that they lead to."""
    size, starts = len(seeds), np.flatnonzero(seeds)
    if not (len(starts) and len(tails)):
        return seeds.copy()
    if size + len(tails) <= SMALL:
        onward, found = neighbours(size, tails, heads), starts.tolist()
        for node in found:
            found += onward[node]
            onward[node].clear()
        return marked(size, np.array(found))
    # An extra node that leads to every seed lets one search do.
    tails = np.concatenate([tails, np.full(len(starts), size)], dtype=np.int32)
    heads = np.concatenate([heads, starts], dtype=np.int32)
    return _reached_from(size, _matrix(size + 1, tails, heads, job), job)[:-1]


def strong_components(size: int, tails: Indices, heads: Indices, job: Job) -> Indices:
    """Each node's component, numbered without gaps so that no edge leads to a higher one."""
    if size + len(tails) <= SMALL:
        return _by_tarjan(neighbours(size, tails, heads), job)
    if len(tails) <= HUGE:
        return _by_scipy(size, tails, heads, job)
    # A huge graph is mostly one component as a rule, which two quicker searches find.
    pivot, forwards = int(tails[len(tails) // 2]), _matrix(size, tails, heads, job)
    giant = _reached_from(pivot, forwards, job)
    giant &= _reached_from(pivot, forwards.T.tocsr(), job)
    node = np.cumsum(~giant, dtype=np.int32)
    node[giant] = 0
    kept = np.flatnonzero(~(giant[tails] & giant[heads]))
    return _by_scipy(int(node.max()) + 1, node[tails[kept]], node[heads[kept]], job)[node]


def in_terminal_set(component: Indices, tails: Indices, heads: Indices) -> Mask:
    """The nodes whose component has no way out."""
    here = component[tails]
    return ~marked(len(component), here[here != component[heads]])[component]


def _matrix(size: int, tails: Indices, heads: Indices, job: Job) -> csr_array[np.float64]:
    from scipy.sparse import csr_array

    job.tick()
    ends = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
    return csr_array((np.ones(len(tails)), ends), shape=(size, size))


def _reached_from(start: int, matrix: csr_array[np.float64], job: Job) -> Mask:
    from scipy.sparse.csgraph import breadth_first_order

    job.tick()
    found = breadth_first_order(matrix, start, return_predecessors=False)
    job.tick()
    return marked(matrix.shape[0], found)


def _by_scipy(size: int, tails: Indices, heads: Indices, job: Job) -> Indices:
    from scipy.sparse.csgraph import connected_components

    matrix = _matrix(size, tails, heads, job)
    job.tick()
    component: Indices = connected_components(matrix, connection="strong")[1]
    job.tick()
    # SciPy numbers successors first, but does not promise to.
    if np.any(component[tails] < component[heads]):
        return _by_tarjan(neighbours(size, tails, heads), job)
    return component


def _by_tarjan(onward: list[list[int]], job: Job) -> Indices:
    """With its own stack, so that a deep graph needs no recursion."""
    # A node's height is its place among the open nodes, from 1; `low` is 0 until it is met.
    low, component = [0] * len(onward), [0] * len(onward)
    count = 0
    for root in job.each(range(len(onward))):
        if low[root]:
            continue
        low[root], open_nodes, path = 1, [root], [(root, 1, iter(onward[root]))]
        while path:
            node, height, untried = path[-1]
            for head in untried:
                if not low[head]:
                    open_nodes.append(head)
                    low[head] = len(open_nodes)
                    path.append((head, len(open_nodes), iter(onward[head])))
                    break
                low[node] = min(low[node], low[head])
            else:
                path.pop()
                if low[node] < height:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                while len(open_nodes) >= height:
                    member = open_nodes.pop()
                    low[member], component[member] = _CLOSED, count
                count += 1
    return np.array(component, np.int32)
