"""State, transition and transition-pair coverage: suites that reach it, and its measurement."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from lotus_tui.analysis.testing.flow_graph import FlowGraph
from lotus_tui.analysis.testing.postman import postman_tours
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.run import Run

Target = tuple[int, ...]
"""The number of a state or of a transition, or those of two transitions."""
Wanted = Callable[[Target], bool]


@dataclass(frozen=True)
class Gap:
    name: str
    is_reachable: bool
    target: Target
    is_possible: bool = True
    """False if the guards never allow it."""


@dataclass(frozen=True)
class Coverage:
    unit: str
    """`state`, `transition` or `transition pair`."""
    total: int
    gaps: list[Gap]

    @property
    def covered(self) -> int:
        return self.total - len(self.gaps)


def targets(graph: FlowGraph, criterion: str) -> Iterator[Target]:
    """All that can be reached of what the criterion's coverage counts."""
    if criterion == "states":
        return ((state,) for state in graph.from_start.distance)
    edges = graph.reachable_edges
    if criterion == "pairs":
        return ((first, then) for first in edges for then in graph.outgoing[graph.target[first]])
    return ((edge,) for edge in edges)


def pair_count(graph: FlowGraph) -> int:
    return sum(len(graph.outgoing[state]) for state in graph.target)


def of_states(machine: Machine, graph: FlowGraph, tests: Sequence[Run]) -> Coverage:
    seen = set(chain.from_iterable(test.states for test in tests))
    gaps = [
        Gap(machine.names[state], state in graph.from_start.distance, (state,))
        for state in range(machine.state_count)
        if state not in seen
    ]
    return Coverage("state", machine.state_count, gaps)


def of_transitions(machine: Machine, graph: FlowGraph, tests: Sequence[Run]) -> Coverage:
    seen = set(chain.from_iterable(test.steps for test in tests))
    gaps = [_gap(machine, graph, step) for step in range(len(graph.source)) if step not in seen]
    return Coverage("transition", machine.transition_count, gaps)


def of_pairs(machine: Machine, graph: FlowGraph, tests: Sequence[Run]) -> Coverage:
    seen = set(chain.from_iterable(pairwise(test.steps) for test in tests))
    gaps = [
        _gap(machine, graph, first, second)
        for first, state in enumerate(graph.target)
        for second in graph.outgoing[state]
        if (first, second) not in seen
    ]
    return Coverage("transition pair", pair_count(graph), gaps)


def _gap(machine: Machine, graph: FlowGraph, *steps: int) -> Gap:
    start = graph.source[steps[0]]
    arrows = (
        f" -{machine.actions[step] or TAU}-> {machine.names[graph.target[step]]}" for step in steps
    )
    return Gap(machine.names[start] + "".join(arrows), start in graph.from_start.distance, steps)


def all_states(graph: FlowGraph) -> Iterator[list[int]]:
    """Goes to the farthest state not yet seen, on through unseen ones, and then to an end."""
    seen: set[int] = set()
    for state in reversed(graph.from_start.distance):
        if state in seen:
            continue
        test = graph.path_to(state)
        seen.update([graph.initial], (graph.target[step] for step in test))
        while onward := [step for step in graph.outgoing[state] if graph.target[step] not in seen]:
            test.append(onward[0])
            state = graph.target[onward[0]]
            seen.add(state)
        ending = graph.path_to_end(state)
        seen.update(graph.target[step] for step in ending)
        yield test + ending


def some_states(graph: FlowGraph, wanted: Wanted, job: Job) -> list[list[int]]:
    """Covers a way into each wanted state."""
    states = [state for state in graph.from_start.distance if wanted((state,))]
    edges = [graph.from_start.via[state] for state in states if state != graph.initial]
    return postman_tours(graph, edges, job) if edges else [graph.path_to_end(s) for s in states]


def all_transitions(graph: FlowGraph, job: Job, wanted: Wanted = bool) -> list[list[int]]:
    return postman_tours(graph, [edge for edge in graph.reachable_edges if wanted((edge,))], job)


def all_pairs(graph: FlowGraph, job: Job, wanted: Wanted = bool) -> list[list[int]]:
    """Covers the edges of the line graph: its nodes are transitions, and its edges their pairs."""
    start = len(graph.source)
    openings = [(start, step) for step in graph.outgoing[graph.initial]]
    pairs = [
        (first, second)
        for first in graph.reachable_edges
        for second in graph.outgoing[graph.target[first]]
    ]
    edges = openings + pairs
    is_end = [*(graph.may_stop(state) for state in graph.target), False]
    line_graph = FlowGraph(
        start, [first for first, _ in edges], [second for _, second in edges], is_end, job
    )
    # A transition out of the initial state need not open a test if a pair leads into it.
    returns = any(graph.target[step] == graph.initial for step in graph.reachable_edges)
    required = [
        at
        for at in range(len(openings) if returns else 0, len(edges))
        if wanted(edges[at] if at >= len(openings) else edges[at][1:])
    ]
    return [
        [line_graph.target[edge] for edge in tour]
        for tour in postman_tours(line_graph, required, job)
    ]


def shortest(graph: FlowGraph) -> list[list[int]]:
    """A shortest test, if there is one. It takes a step even if the initial state is an end."""
    distance = graph.to_end.distance
    openings = [step for step in graph.outgoing[graph.initial] if graph.target[step] in distance]
    if not openings:
        return []
    first = min(openings, key=lambda step: distance[graph.target[step]])
    return [[first, *graph.path_to_end(graph.target[first])]]
