"""A graph in plain lists, with the places where a test may stop and the shortest ways about."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine


@dataclass(frozen=True)
class Tree:
    """What a breadth-first search found. Both tables hold the nearest nodes first."""

    distance: dict[int, int]
    via: dict[int, int]
    """The arc between each node and the next nearer one."""


@dataclass(frozen=True)
class Graph:
    """Nodes and arcs are numbered from 0; for a machine they are its states and transitions."""

    initial: int
    source: list[int]
    target: list[int]
    is_end: list[bool]
    job: Job
    """For the tables below, which are made when first needed."""

    @staticmethod
    def of(machine: Machine, job: Job) -> Graph:
        """An end is a final or error state, or one with no way to another."""
        leaves = set(machine.source[machine.source != machine.target].tolist())
        marked = (machine.kinds != Kind.PLAIN).tolist()
        is_end = [marked[state] or state not in leaves for state in range(machine.state_count)]
        return Graph(machine.initial, machine.source.tolist(), machine.target.tolist(), is_end, job)

    @cached_property
    def outgoing(self) -> list[list[int]]:
        return self._arcs_by(self.source)

    @cached_property
    def incoming(self) -> list[list[int]]:
        return self._arcs_by(self.target)

    @cached_property
    def from_start(self) -> Tree:
        return _search([self.initial], self.outgoing, self.target, self.job)

    @cached_property
    def to_end(self) -> Tree:
        ends = (node for node, is_end in enumerate(self.is_end) if is_end)
        return _search(ends, self.incoming, self.source, self.job)

    @cached_property
    def to_stop(self) -> Tree:
        return _search(
            filter(self.may_stop, range(len(self.is_end))), self.incoming, self.source, self.job
        )

    @cached_property
    def reachable_arcs(self) -> list[int]:
        return [arc for node in self.from_start.distance for arc in self.outgoing[node]]

    def is_endless(self, node: int) -> bool:
        return node not in self.to_end.distance

    def may_stop(self, node: int) -> bool:
        return self.is_end[node] or self.is_endless(node)

    def way_to(self, node: int) -> list[int]:
        way = []
        while (arc := self.from_start.via.get(node)) is not None:
            way.append(arc)
            node = self.source[arc]
        return way[::-1]

    def way_to_end(self, node: int) -> list[int]:
        """Empty where no end can be reached."""
        way = []
        while (arc := self.to_end.via.get(node)) is not None:
            way.append(arc)
            node = self.target[arc]
        return way

    def _arcs_by(self, ends: list[int]) -> list[list[int]]:
        arcs: list[list[int]] = [[] for _ in self.is_end]
        for arc, node in enumerate(self.job.each(ends)):
            arcs[node].append(arc)
        return arcs


def _search(roots: Iterable[int], arcs: list[list[int]], far_end: list[int], job: Job) -> Tree:
    distance = dict.fromkeys(roots, 0)
    via = {}
    queue = list(distance)
    for node in job.each(queue):
        for arc in arcs[node]:
            if (found := far_end[arc]) not in distance:
                distance[found], via[found] = distance[node] + 1, arc
                queue.append(found)
    return Tree(distance, via)
