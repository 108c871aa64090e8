"""A graph whose edges stand for a machine's transitions, and ways through it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lotus_tui.graphs.arrays import marked
from lotus_tui.graphs.digraph import reachable, strong_components
from lotus_tui.graphs.search import SearchTree, search
from lotus_tui.model.column import Column, Indices, Mask
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Adjacency, Machine

IDLE = -1
"""The step of a run that has stopped: nothing happens, for ever."""


@dataclass(frozen=True)
class Lasso:
    """The machine's transitions along a way, and along the cycle that it ends in, if any."""

    prefix: Sequence[int]
    cycle: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Graph:
    size: int
    initial: int
    source: Indices
    target: Indices
    step: Indices
    """The machine's transition that each edge stands for."""

    @staticmethod
    def of(machine: Machine) -> Graph:
        steps = np.arange(machine.transition_count, dtype=np.int32)
        return Graph(machine.state_count, machine.initial, machine.source, machine.target, steps)

    @property
    def successors(self) -> Adjacency:
        return self._machine.successors

    def nodes(self, listed: Indices) -> Mask:
        return marked(self.size, listed)

    def components(self, job: Job) -> Indices:
        return strong_components(self.size, self.source, self.target, job)

    def search(self, job: Job) -> SearchTree:
        return search(self._machine, job)

    def keeping(self, edges: Indices | Mask) -> Graph:
        return replace(
            self, source=self.source[edges], target=self.target[edges], step=self.step[edges]
        )

    def reaching(self, goal: Mask, usable: Mask, job: Job) -> Mask:
        """`goal`, and the nodes that lead to it along `usable` edges."""
        edges = np.flatnonzero(usable & ~goal[self.source])
        return reachable(goal, self.target[edges], self.source[edges], job)

    @cached_property
    def _machine(self) -> Machine:
        kinds, actions = np.zeros(self.size, np.uint8), Column.constant("", len(self.source))
        return Machine.generated("", kinds, self.source, actions, self.target, initial=self.initial)


def cycle_through(
    graph: Graph, start: int, component: Indices, acceptance_sets: Iterable[Mask], job: Job
) -> list[int]:
    """A cycle from `start` with an edge from each of `acceptance_sets`; empty if there is no cycle.

    Each accepting must have an edge within the strongly connected component of `start`.
    """
    inside = component == component[start]
    edges = np.flatnonzero(inside[graph.source] & inside[graph.target])
    if not len(edges):
        return []
    part = graph.keeping(edges)
    walk: list[int] = []
    here = start
    for accepting in (each[edges] for each in acceptance_sets):
        if not accepting[walk].any():
            walk += _way_along(replace(part, initial=here), accepting, job)
            here = int(part.target[walk[-1]])
    if here != start or not walk:
        walk += _way_along(replace(part, initial=here), part.target == start, job)
    steps: list[int] = part.step[walk].tolist()
    return steps


def lasso_into(
    graph: Graph, wanted: Mask, component: Indices, acceptance_sets: Iterable[Mask], job: Job
) -> Lasso | None:
    """A shortest way to a `wanted` node, and then `cycle_through` it."""
    run = graph.search(job).run_to_nearest(wanted)
    if run is None:
        return None
    prefix = graph.step[list(run.steps)].tolist()
    return Lasso(prefix, cycle_through(graph, run.end, component, acceptance_sets, job))


def _way_along(graph: Graph, wanted: Mask, job: Job) -> list[int]:
    """The edges of a shortest way that ends with a `wanted` one."""
    run = graph.search(job).run_to_nearest(graph.nodes(graph.source[wanted]))
    assert run is not None
    return [*run.steps, next(edge for edge in graph.successors.of(run.end) if wanted[edge])]
