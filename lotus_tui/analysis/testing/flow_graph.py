"""A machine as a flow graph in plain lists: an entry, ends, and shortest paths between them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from lotus_tui.graphs.explore import Search
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine


@dataclass(frozen=True)
class Tree:
    """A breadth-first search tree. Both tables hold the nearest nodes first."""

    distance: dict[int, int]
    via: dict[int, int]
    """The edge between each node and the next nearer one."""


@dataclass(frozen=True)
class FlowGraph:
    """Nodes and edges are numbered from 0; for a machine they are its states and transitions."""

    initial: int
    source: list[int]
    target: list[int]
    is_end: list[bool]
    job: Job
    """For the tables below, which are made when first needed."""

    @staticmethod
    def of(machine: Machine, job: Job) -> FlowGraph:
        """An end is a final or error state, or one with no way to another."""
        leaves = set(machine.source[machine.source != machine.target].tolist())
        marked = (machine.kinds != Kind.PLAIN).tolist()
        is_end = [marked[state] or state not in leaves for state in range(machine.state_count)]
        return FlowGraph(
            machine.initial, machine.source.tolist(), machine.target.tolist(), is_end, job
        )

    @cached_property
    def outgoing(self) -> list[list[int]]:
        return self._edges_by(self.source)

    @cached_property
    def incoming(self) -> list[list[int]]:
        return self._edges_by(self.target)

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
    def reachable_edges(self) -> list[int]:
        return [edge for node in self.from_start.distance for edge in self.outgoing[node]]

    def is_endless(self, node: int) -> bool:
        return node not in self.to_end.distance

    def may_stop(self, node: int) -> bool:
        return self.is_end[node] or self.is_endless(node)

    def path_to(self, node: int) -> list[int]:
        way = []
        while (edge := self.from_start.via.get(node)) is not None:
            way.append(edge)
            node = self.source[edge]
        return way[::-1]

    def path_to_end(self, node: int) -> list[int]:
        """Empty where no end can be reached."""
        way = []
        while (edge := self.to_end.via.get(node)) is not None:
            way.append(edge)
            node = self.target[edge]
        return way

    def _edges_by(self, ends: list[int]) -> list[list[int]]:
        edges: list[list[int]] = [[] for _ in self.is_end]
        for edge, node in enumerate(self.job.each(ends)):
            edges[node].append(edge)
        return edges


def _search(roots: Iterable[int], edges: list[list[int]], far_end: list[int], job: Job) -> Tree:
    search = Search(roots, lambda node: [(edge, far_end[edge]) for edge in edges[node]], job)
    tree = Tree({}, {})
    for node in search:
        if parent := search.parents[node]:
            tree.via[node], nearer = parent
            tree.distance[node] = tree.distance[nearer] + 1
        else:
            tree.distance[node] = 0
    return tree
