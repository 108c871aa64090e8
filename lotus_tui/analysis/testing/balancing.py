"""How often each arc must be taken for the required ones to join up into whole tests.

Stopping a test and starting the next is an arc like any other, so a suite is a circulation, and
the suite with the fewest steps is one of minimum cost.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from lotus_tui.analysis.testing.graph import Graph

_BETWEEN_TESTS = -1


@dataclass(frozen=True)
class Flow:
    taken: Counter[int]
    """For each arc."""
    stopped: Counter[int]
    """For each node, how many tests stop there."""


def cheapest_flow(graph: Graph, required: list[int]) -> Flow:
    """The fewest steps and, among such flows, the fewest tests."""
    import networkx

    surplus = _surplus(graph, required)
    # There is at least one test, even if the required arcs balance by themselves.
    surplus[graph.initial] += 1
    network: networkx.DiGraph[int] = networkx.DiGraph()
    network.add_node(_BETWEEN_TESTS, demand=1)
    network.add_nodes_from((node, {"demand": -surplus[node]}) for node in graph.from_start.distance)
    network.add_edge(_BETWEEN_TESTS, graph.initial, weight=1)
    stops = list(filter(graph.may_stop, graph.from_start.distance))
    network.add_edges_from(((node, _BETWEEN_TESTS) for node in stops), weight=0)
    # Of parallel arcs any one will do for repeats, and a self-loop is never worth repeating.
    joining = {(graph.source[arc], graph.target[arc]): arc for arc in graph.reachable_arcs}
    joining = {ends: arc for ends, arc in joining.items() if ends[0] != ends[1]}
    network.add_edges_from(joining, weight=len(required) + 1)
    _, amounts = networkx.network_simplex(network)
    taken = Counter(required)
    for (source, target), arc in joining.items():
        taken[arc] += amounts[source][target]
    return Flow(taken, Counter({node: amounts[node][_BETWEEN_TESTS] for node in stops}))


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
