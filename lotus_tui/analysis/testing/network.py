"""Minimum-cost flow along links with no capacity."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

_OUT, _IN = 0, 1
_MOST_MOVED = 32
"""A node with more links than this is not merged, as moving them again and again is quadratic."""


class _Merge(NamedTuple):
    """The flow on `link` is `own` and the flows on the links that were `moved` past it."""

    link: int
    own: int
    moved: list[int]


class Network:
    """NetworkX is slowest on trees, where there is no choice, so those are settled first."""

    def __init__(self, supply: Mapping[int, int]) -> None:
        self._supply = dict(supply)
        self._costs: list[int] = []
        self._links: list[dict[int, dict[int, int]]] = [defaultdict(dict), defaultdict(dict)]
        """For each direction and node, the link to each neighbour."""

    def add(self, source: int, target: int, cost: int) -> int:
        """Returns the number of the new link."""
        self._costs.append(cost)
        self._attach(len(self._costs) - 1, source, target, _OUT)
        return len(self._costs) - 1

    def solve(self) -> list[int]:
        """The flow on each link. This uses the network up."""
        import networkx

        merges = self._merge_forced()
        left: networkx.DiGraph[int] = networkx.DiGraph()
        left.add_nodes_from((node, {"demand": -amount}) for node, amount in self._supply.items())
        links = [(a, b, link) for a in self._supply for b, link in self._links[_OUT][a].items()]
        left.add_weighted_edges_from((a, b, self._costs[link]) for a, b, link in links)
        flows = [0] * len(self._costs)
        if any(self._supply.values()):
            _, amounts = networkx.network_simplex(left)
            for source, target, link in links:
                flows[link] = amounts[source][target]
        for link, own, moved in reversed(merges):
            flows[link] = own + sum(flows[each] for each in moved)
        return flows

    def _attach(self, link: int, node: int, neighbour: int, way: int) -> None:
        """A self-loop is of no use, nor is the dearer of two parallel links."""
        rival = self._links[way][node].get(neighbour)
        if node != neighbour and (rival is None or self._costs[link] < self._costs[rival]):
            self._links[way][node][neighbour] = self._links[1 - way][neighbour][node] = link

    def _merge_forced(self) -> list[_Merge]:
        """Merges away nodes with a supply and one way out, or a demand and one way in."""
        merges = []
        waiting = list(self._supply)
        while waiting:
            node = waiting.pop()
            for way, sign in (_OUT, 1), (_IN, -1):
                ahead, behind = self._links[way][node], self._links[1 - way][node]
                if (
                    len(ahead) == 1
                    and sign * self._supply[node] >= 0
                    and len(behind) <= _MOST_MOVED
                ):
                    waiting += [*ahead, *behind]
                    merges.append(self._merge(node, way))
        return merges

    def _merge(self, node: int, way: int) -> _Merge:
        [(heir, only)] = self._links[way].pop(node).items()
        del self._links[1 - way][heir][node]
        moved = self._links[1 - way].pop(node)
        for neighbour, link in moved.items():
            del self._links[way][neighbour][node]
            self._costs[link] += self._costs[only]
            self._attach(link, neighbour, heir, way)
        own = self._supply.pop(node)
        self._supply[heir] += own
        return _Merge(only, abs(own), list(moved.values()))
