"""What a suite covers, counted from its tests alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from lotus_tui.analysis.testing.graph import Graph
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.run import Run


@dataclass(frozen=True)
class Gap:
    name: str
    is_reachable: bool


@dataclass(frozen=True)
class Coverage:
    unit: str
    """`state`, `transition` or `transition pair`."""
    total: int
    gaps: list[Gap]

    @property
    def covered(self) -> int:
        return self.total - len(self.gaps)


def pair_count(graph: Graph) -> int:
    return sum(len(graph.outgoing[state]) for state in graph.target)


def of_states(machine: Machine, graph: Graph, tests: Sequence[Run]) -> Coverage:
    seen = set(chain.from_iterable(test.states for test in tests))
    gaps = [
        Gap(machine.names[state], state in graph.from_start.distance)
        for state in range(machine.state_count)
        if state not in seen
    ]
    return Coverage("state", machine.state_count, gaps)


def of_transitions(machine: Machine, graph: Graph, tests: Sequence[Run]) -> Coverage:
    seen = set(chain.from_iterable(test.steps for test in tests))
    gaps = [_gap(machine, graph, step) for step in range(len(graph.source)) if step not in seen]
    return Coverage("transition", machine.transition_count, gaps)


def of_pairs(machine: Machine, graph: Graph, tests: Sequence[Run]) -> Coverage:
    seen = set(chain.from_iterable(pairwise(test.steps) for test in tests))
    gaps = [
        _gap(machine, graph, first, second)
        for first, state in enumerate(graph.target)
        for second in graph.outgoing[state]
        if (first, second) not in seen
    ]
    return Coverage("transition pair", pair_count(graph), gaps)


def _gap(machine: Machine, graph: Graph, *steps: int) -> Gap:
    start = graph.source[steps[0]]
    arrows = (
        f" -{machine.actions[step] or TAU}-> {machine.names[graph.target[step]]}" for step in steps
    )
    return Gap(machine.names[start] + "".join(arrows), start in graph.from_start.distance)
