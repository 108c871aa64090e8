"""Minimum-cost flow along edges with no capacity, by the primal-dual method.

Each round is one shortest-path search and one maximum flow, both SciPy's, so it can be cancelled
between rounds. NetworkX's simplex cannot, and is slower.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, maximum_flow

from lotus_tui.graphs.arrays import offsets, run_starts
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job


def least_cost_flow(
    supply: Indices, source: Indices, target: Indices, costs: Indices, job: Job
) -> Indices:
    """The flow on each edge. The supplies must be able to meet, and no cycle may be free."""
    flows = np.zeros(len(costs), np.int64)
    pairs = source * len(supply) + target
    order = np.lexsort((costs, pairs))
    # A self-loop is of no use, nor is the dearer of two parallel edges.
    edges = order[run_starts(pairs[order]) & (source != target)[order]]
    network = _Network(supply, source[edges], target[edges], costs[edges])
    while network.surplus.any():
        job.tick()
        network.reprice()
        network.push()
        # One search serves all consumers but only the nearest suppliers, so the two take turns.
        network.mirror()
    flows[edges] = network.flows
    return flows


class _Network:
    """Costs are kept reduced: none is negative, and only free edges carry flow."""

    def __init__(self, supply: Indices, source: Indices, target: Indices, costs: Indices) -> None:
        self.surplus, self.flows = supply.copy(), np.zeros(len(costs), np.int64)
        self._source, self._target, self._costs = source, target, costs

    def mirror(self) -> None:
        """Reverses every edge and every surplus, which leaves the best flows as they were."""
        self._source, self._target, self.surplus = self._target, self._source, -self.surplus

    def reprice(self) -> None:
        """Makes free every cheapest way from a node with a surplus."""
        used, size = np.flatnonzero(self.flows), len(self.surplus)
        source = np.concatenate([self._source, self._target[used]])
        target = np.concatenate([self._target, self._source[used]], dtype=np.int32)
        costs = np.concatenate([self._costs, np.zeros(len(used))])
        # Given row by row, since SciPy would otherwise add up the costs of parallel ways.
        order, starts = np.argsort(source, kind="stable"), offsets(source, size).astype(np.int32)
        ways = csr_array((costs[order], target[order], starts), shape=(size, size))
        found = dijkstra(ways, indices=np.flatnonzero(self.surplus > 0), min_only=True)
        distance = np.minimum(found, found[np.isfinite(found)].max()).astype(np.int64)
        self._costs = self._costs + distance[self._source] - distance[self._target]

    def push(self) -> None:
        """Moves as much as can go for free: along a free edge, or back against its flow."""
        free, size = np.flatnonzero(self._costs == 0), len(self.surplus)
        source, target = self._source[free], self._target[free]
        suppliers, consumers = np.flatnonzero(self.surplus > 0), np.flatnonzero(self.surplus < 0)
        super_source, sink, plenty = size, size + 1, self.surplus[suppliers].sum()
        groups: list[tuple[ArrayLike, ...]] = [
            (source, target, plenty),
            (target, source, self.flows[free]),
            (super_source, suppliers, self.surplus[suppliers]),
            (consumers, sink, -self.surplus[consumers]),
        ]
        rows, columns, room = np.hstack(
            [np.broadcast_arrays(*each) for each in groups], dtype=np.int32
        )
        capacities = csr_array((room, (rows, columns)), shape=(size + 2, size + 2))
        moved = np.ravel(maximum_flow(capacities, super_source, sink).flow[source, target]).astype(
            np.int64
        )
        self.flows[free] += moved
        np.subtract.at(self.surplus, source, moved)
        np.add.at(self.surplus, target, moved)
