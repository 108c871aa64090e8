"""How often each arc must be taken for the required ones to join up into whole tests.

Stopping a test and starting the next is an arc like any other, so a suite is a circulation, and
the suite with the fewest steps is one of minimum cost.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from lotus_tui.analysis.testing.graph import Graph
from lotus_tui.analysis.testing.network import Network

_BETWEEN_TESTS = -1


@dataclass(frozen=True)
class Flow:
    taken: Counter[int]
    """For each arc."""
    stopped: Counter[int]
    """For each node, how many tests stop there."""


def cheapest_flow(graph: Graph, required: list[int]) -> Flow:
    """The fewest steps and, among such flows, the fewest tests."""
    surplus, nodes = _surplus(graph, required), graph.from_start.distance
    # There is at least one test, even if the required arcs balance by themselves.
    surplus[graph.initial] += 1
    network = Network({_BETWEEN_TESTS: -1} | {node: surplus[node] for node in nodes})
    network.add(_BETWEEN_TESTS, graph.initial, cost=1)
    stops = {node: network.add(node, _BETWEEN_TESTS, 0) for node in filter(graph.may_stop, nodes)}
    # One step outweighs all the restarts, which therefore only break ties.
    cost = len(required) + 1
    repeats = {
        arc: network.add(graph.source[arc], graph.target[arc], cost) for arc in graph.reachable_arcs
    }
    flows = network.solve()
    taken = Counter(required) + Counter({arc: flows[link] for arc, link in repeats.items()})
    return Flow(taken, Counter({node: flows[link] for node, link in stops.items()}))


def quick_flow(graph: Graph, required: list[int]) -> Flow:
    """In linear time: a missing arrival comes from the start, and a spare one goes to a stop."""
    surplus, taken = _surplus(graph, required), Counter(required)
    surplus[graph.initial] += 1
    for node, arc in reversed(graph.from_start.via.items()):
        if (missing := -surplus[node]) > 0:
            taken[arc] += missing
            surplus[node] = 0
            surplus[graph.source[arc]] -= missing
    for node, arc in reversed(graph.to_stop.via.items()):
        if (spare := surplus[node]) > 0:
            taken[arc] += spare
            surplus[node] = 0
            surplus[graph.target[arc]] += spare
    return Flow(taken, +surplus)


def _surplus(graph: Graph, arcs: list[int]) -> Counter[int]:
    """Arrivals less departures."""
    surplus = Counter(graph.target[arc] for arc in arcs)
    surplus.subtract(graph.source[arc] for arc in arcs)
    return surplus
