"""Minimum-cost flow along links with no capacity, by the primal-dual method.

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
    supply: Indices, tails: Indices, heads: Indices, costs: Indices, job: Job
) -> Indices:
    """The flow on each link. The supplies must be able to meet, and no cycle may be free."""
    flows = np.zeros(len(costs), np.int64)
    pairs = tails * len(supply) + heads
    order = np.lexsort((costs, pairs))
    # A self-loop is of no use, nor is the dearer of two parallel links.
    links = order[run_starts(pairs[order]) & (tails != heads)[order]]
    network = _Network(supply, tails[links], heads[links], costs[links])
    while network.surplus.any():
        job.tick()
        network.reprice()
        network.push()
        # One search serves all takers but only the nearest givers, so the two take turns.
        network.mirror()
    flows[links] = network.flows
    return flows


class _Network:
    """Costs are kept reduced: none is negative, and only free links carry flow."""

    def __init__(self, supply: Indices, tails: Indices, heads: Indices, costs: Indices) -> None:
        self.surplus, self.flows = supply.copy(), np.zeros(len(costs), np.int64)
        self._tails, self._heads, self._costs = tails, heads, costs

    def mirror(self) -> None:
        """Reverses every link and every surplus, which leaves the best flows as they were."""
        self._tails, self._heads, self.surplus = self._heads, self._tails, -self.surplus

    def reprice(self) -> None:
        """Makes free every cheapest way from a node with a surplus."""
        used, size = np.flatnonzero(self.flows), len(self.surplus)
        tails = np.concatenate([self._tails, self._heads[used]])
        heads = np.concatenate([self._heads, self._tails[used]], dtype=np.int32)
        costs = np.concatenate([self._costs, np.zeros(len(used))])
        # Given row by row, since SciPy would otherwise add up the costs of parallel ways.
        order, starts = np.argsort(tails, kind="stable"), offsets(tails, size).astype(np.int32)
        ways = csr_array((costs[order], heads[order], starts), shape=(size, size))
        found = dijkstra(ways, indices=np.flatnonzero(self.surplus > 0), min_only=True)
        distance = np.minimum(found, found[np.isfinite(found)].max()).astype(np.int64)
        self._costs = self._costs + distance[self._tails] - distance[self._heads]

    def push(self) -> None:
        """Moves as much as can go for free: along a free link, or back against its flow."""
        free, size = np.flatnonzero(self._costs == 0), len(self.surplus)
        tails, heads = self._tails[free], self._heads[free]
        givers, takers = np.flatnonzero(self.surplus > 0), np.flatnonzero(self.surplus < 0)
        source, sink, plenty = size, size + 1, self.surplus[givers].sum()
        arcs: list[tuple[ArrayLike, ...]] = [
            (tails, heads, plenty),
            (heads, tails, self.flows[free]),
            (source, givers, self.surplus[givers]),
            (takers, sink, -self.surplus[takers]),
        ]
        rows, columns, room = np.hstack(
            [np.broadcast_arrays(*each) for each in arcs], dtype=np.int32
        )
        capacities = csr_array((room, (rows, columns)), shape=(size + 2, size + 2))
        moved = np.ravel(maximum_flow(capacities, source, sink).flow[tails, heads]).astype(np.int64)
        self.flows[free] += moved
        np.subtract.at(self.surplus, tails, moved)
        np.add.at(self.surplus, heads, moved)
