"""How often each arc must be taken for the required ones to join up into whole tests.

Stopping a test and starting the next is an arc like any other, so a suite is a circulation, and
the suite with the fewest steps is one of minimum cost.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from lotus_tui.analysis.testing.flow_graph import Graph
from lotus_tui.model.column import indices
from lotus_tui.model.job import Job


@dataclass(frozen=True)
class Flow:
    taken: Counter[int]
    """For each arc."""
    stopped: Counter[int]
    """For each node, how many tests stop there."""


def cheapest_flow(graph: Graph, required: list[int], job: Job) -> Flow:
    """The fewest steps and, among such flows, the fewest tests."""
    from lotus_tui.analysis.testing.min_cost_flow import least_cost_flow

    between_tests, surplus = len(graph.is_end), _surplus(graph, required, job)
    # There is at least one test, even if the required arcs balance by themselves.
    surplus.update({graph.initial: 1, between_tests: -1})
    supply = indices(surplus[node] for node in range(between_tests + 1))
    arcs, stops = graph.reachable_arcs, list(filter(graph.may_stop, graph.from_start.distance))
    # One step outweighs all the restarts, which therefore only break ties.
    links = [(graph.source[arc], graph.target[arc], len(required) + 1) for arc in arcs]
    links += [(node, between_tests, 0) for node in stops]
    links.append((between_tests, graph.initial, 1))
    tails, heads, costs = np.array(links).T
    flows = least_cost_flow(supply, tails, heads, costs, job).tolist()
    repeated = Counter(dict(zip(arcs, flows[: len(arcs)], strict=True)))
    stopped = Counter(dict(zip(stops, flows[len(arcs) : -1], strict=True)))
    return Flow(Counter(required) + repeated, stopped)


def quick_flow(graph: Graph, required: list[int], job: Job) -> Flow:
    """In linear time: a missing arrival comes from the start, and a spare one goes to a stop."""
    surplus, taken = _surplus(graph, required, job), Counter(required)
    surplus[graph.initial] += 1
    for node, arc in job.each(reversed(graph.from_start.via.items())):
        if (missing := -surplus[node]) > 0:
            taken[arc] += missing
            surplus[node] = 0
            surplus[graph.source[arc]] -= missing
    for node, arc in job.each(reversed(graph.to_stop.via.items())):
        if (spare := surplus[node]) > 0:
            taken[arc] += spare
            surplus[node] = 0
            surplus[graph.target[arc]] += spare
    return Flow(taken, +surplus)


def _surplus(graph: Graph, arcs: list[int], job: Job) -> Counter[int]:
    """Arrivals less departures."""
    surplus = Counter(graph.target[arc] for arc in job.each(arcs))
    surplus.subtract(Counter(graph.source[arc] for arc in job.each(arcs)))
    return surplus
