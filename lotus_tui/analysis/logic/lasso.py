"""Lassos in a digraph: a shortest path to a cycle that meets every acceptance set."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lotus_tui.graphs.digraph import Digraph
from lotus_tui.graphs.search import search
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job


@dataclass(frozen=True)
class Lasso:
    """The edges of a path, and of the cycle that it ends in, if any."""

    prefix: Sequence[int]
    cycle: Sequence[int] = ()

    def mapped(self, table: Indices) -> Lasso:
        return Lasso(table[list(self.prefix)].tolist(), table[list(self.cycle)].tolist())


def lasso_into(
    graph: Digraph,
    start: int,
    wanted: Mask,
    component: Indices,
    acceptance_sets: Iterable[Mask],
    job: Job,
) -> Lasso | None:
    """A shortest path from `start` to a `wanted` node, and then `cycle_through` it."""
    tree = search(graph, job, start=start)
    if (end := tree.nearest(wanted)) is None:
        return None
    return Lasso(tree.path_to(end), cycle_through(graph, end, component, acceptance_sets, job))


def cycle_through(
    graph: Digraph, start: int, component: Indices, acceptance_sets: Iterable[Mask], job: Job
) -> list[int]:
    """A cycle from `start` with an edge from each acceptance set; empty if there is no cycle.

    Each set must have an edge within the strongly connected component of `start`.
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
            walk += _path_ending_with(part, here, accepting, job)
            here = int(part.target[walk[-1]])
    if here != start or not walk:
        walk += _path_ending_with(part, here, part.target == start, job)
    cycle: list[int] = edges[walk].tolist()
    return cycle


def _path_ending_with(graph: Digraph, start: int, wanted: Mask, job: Job) -> list[int]:
    """The edges of a shortest path from `start` whose last edge is a `wanted` one."""
    tree = search(graph, job, start=start)
    end = tree.nearest(graph.nodes(graph.source[wanted]))
    assert end is not None
    return [*tree.path_to(end), next(edge for edge in graph.successors.of(end) if wanted[edge])]
