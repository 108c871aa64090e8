"""The directed Chinese postman problem: the shortest tests that take all the required edges.

Stopping a test and starting the next is an edge like any other, so a suite is a circulation, and
the suite with the fewest steps is one of minimum cost. Its Euler circuit gives the tests.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lotus_tui.analysis.testing import limits
from lotus_tui.analysis.testing.flow_graph import FlowGraph
from lotus_tui.model.column import indices
from lotus_tui.model.job import Job

MAX_MINIMISED = 20_000
"""The time of the flow solver grows faster than its input."""

_RESTART = -1


@dataclass(frozen=True)
class Circulation:
    taken: Counter[int]
    """For each edge."""
    stopped: Counter[int]
    """For each node, how many tests stop there."""


def postman_tours(graph: FlowGraph, required: list[int], job: Job) -> list[list[int]]:
    """Tests, as lists of edges and shortest first, that together take every required edge."""
    if not required:
        return []
    job.tick("joining transitions into tests")
    if len(required) <= MAX_MINIMISED:
        flow = _cheapest_flow(graph, required, job)
    else:
        job.warn(f"with more than {MAX_MINIMISED:,} to cover, the suite may not be the shortest")
        flow = _quick_flow(graph, required, job)
    limits.check_steps(flow.taken.total(), "minimize the model, or try --cover random")
    job.tick()
    circuit = _euler_circuit(graph, flow, job)
    restarts = np.flatnonzero(np.array(circuit, np.int32) == _RESTART).tolist()
    tours = [circuit[start + 1 : stop] for start, stop in job.each(pairwise(restarts))]
    # The circuit may close in the middle of a test.
    tours.append(circuit[restarts[-1] + 1 :] + circuit[: restarts[0]])
    job.tick()
    return sorted(filter(None, tours), key=lambda tour: (len(tour), tour))


def _euler_circuit(graph: FlowGraph, flow: Circulation, job: Job) -> list[int]:
    """Hierholzer's algorithm: a closed walk that uses up the flow."""
    unused = [[_RESTART] * flow.stopped[node] for node in job.each(range(len(graph.is_end)))]
    for edge in job.each(reversed(graph.reachable_edges)):
        unused[graph.source[edge]] += [edge] * flow.taken[edge]
    # _RESTART is -1, so it reads the last of these.
    onward = [unused[node] for node in (*graph.target, graph.initial)]
    walk, circuit = [_RESTART], []
    for _ in job.each(range(2 * (flow.taken.total() + flow.stopped.total()))):
        if untaken := onward[walk[-1]]:
            walk.append(untaken.pop())
        else:
            circuit.append(walk.pop())
    return circuit[::-1]


def _cheapest_flow(graph: FlowGraph, required: list[int], job: Job) -> Circulation:
    """The fewest steps and, among such flows, the fewest tests."""
    from lotus_tui.analysis.testing.min_cost_flow import least_cost_flow

    between_tests, surplus = len(graph.is_end), _surplus(graph, required, job)
    # There is at least one test, even if the required edges balance by themselves.
    surplus.update({graph.initial: 1, between_tests: -1})
    supply = indices(surplus[node] for node in range(between_tests + 1))
    edges, stops = graph.reachable_edges, list(filter(graph.may_stop, graph.from_start.distance))
    # One step outweighs all the restarts, which therefore only break ties.
    links = [(graph.source[edge], graph.target[edge], len(required) + 1) for edge in edges]
    links += [(node, between_tests, 0) for node in stops]
    links.append((between_tests, graph.initial, 1))
    source, target, costs = np.array(links).T
    flows = least_cost_flow(supply, source, target, costs, job).tolist()
    repeated = Counter(dict(zip(edges, flows[: len(edges)], strict=True)))
    stopped = Counter(dict(zip(stops, flows[len(edges) : -1], strict=True)))
    return Circulation(Counter(required) + repeated, stopped)


def _quick_flow(graph: FlowGraph, required: list[int], job: Job) -> Circulation:
    """In linear time: a missing arrival comes from the start, and a spare one goes to a stop."""
    surplus, taken = _surplus(graph, required, job), Counter(required)
    surplus[graph.initial] += 1
    for node, edge in job.each(reversed(graph.from_start.via.items())):
        if (missing := -surplus[node]) > 0:
            taken[edge] += missing
            surplus[node] = 0
            surplus[graph.source[edge]] -= missing
    for node, edge in job.each(reversed(graph.to_stop.via.items())):
        if (spare := surplus[node]) > 0:
            taken[edge] += spare
            surplus[node] = 0
            surplus[graph.target[edge]] += spare
    return Circulation(taken, +surplus)


def _surplus(graph: FlowGraph, edges: list[int], job: Job) -> Counter[int]:
    """Arrivals less departures."""
    surplus = Counter(graph.target[edge] for edge in job.each(edges))
    surplus.subtract(Counter(graph.source[edge] for edge in job.each(edges)))
    return surplus
