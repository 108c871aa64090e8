"""Finite sets of step sequences, each held as its smallest deterministic automaton."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from lotus_tui.scenarios.limits import Budget

COMPLETE = 0
DEAD = 1
"""Bit 0 of an ending's tag. Filters use the higher bits."""

Edges: TypeAlias = tuple[tuple[int, int], ...]
"""Steps and their targets, in reading order."""
S = TypeVar("S", bound=Hashable)


@dataclass(frozen=True)
class Graph:
    """Edges lead to lower numbers, and the last state is the first. With no states it is empty."""

    edges: list[Edges]
    ends: list[int | None]
    """A tag for each state at which a sequence may end."""

    @property
    def root(self) -> int:
        return len(self.edges) - 1


def build(
    start: S, expand: Callable[[S], tuple[Sequence[tuple[int, S]], int | None]], budget: Budget
) -> Graph:
    """`expand` gives a state's steps and its tag. States that reach no ending are dropped."""
    graph = Graph([], [])
    numbers: dict[S, int] = {}
    by_future: dict[tuple[int | None, Edges], int] = {}
    stack: list[tuple[S, Sequence[tuple[int, S]] | None, int | None]] = [(start, None, None)]
    while stack:
        state, steps, tag = stack.pop()
        if steps is None:
            if state not in numbers:
                steps, tag = expand(state)
                stack.append((state, steps, tag))
                stack += [
                    (after, None, None) for _, after in reversed(steps) if after not in numbers
                ]
            continue
        edges = tuple([(step, to) for step, after in steps if (to := numbers[after]) >= 0])
        number = -1
        if edges or tag is not None:
            number = by_future.setdefault((tag, tuple(sorted(edges))), len(graph.edges))
        if number == len(graph.edges):
            graph.edges.append(edges)
            graph.ends.append(tag)
        numbers[state] = number
        budget.job.check_states(len(numbers))
    return graph


def product(graphs: Sequence[Graph], rank: Callable[[int], int], budget: Budget) -> Graph:
    """Every interleaving of graphs that share no step."""
    if len(graphs) == 1:
        return graphs[0]
    if not all(graph.edges for graph in graphs):
        return Graph([], [])
    states, edges = product_size(graphs)
    budget.job.check_states(states)
    budget.foresee(edges)

    def expand(at: tuple[int, ...]) -> tuple[list[tuple[int, tuple[int, ...]]], int | None]:
        steps = [
            (step, (*at[:index], target, *at[index + 1 :]))
            for index, graph in enumerate(graphs)
            for step, target in graph.edges[at[index]]
        ]
        budget.spend(len(steps))
        steps.sort(key=lambda edge: rank(edge[0]))
        tag = 0
        for graph, state in zip(graphs, at, strict=True):
            if (own := graph.ends[state]) is None:
                return steps, None
            tag |= own
        return steps, tag

    return build(tuple(graph.root for graph in graphs), expand, budget)


def product_size(graphs: Sequence[Graph]) -> tuple[int, int]:
    """States and edges."""
    states, edges = 1, 0
    for graph in graphs:
        edges = edges * len(graph.edges) + states * sum(map(len, graph.edges))
        states *= len(graph.edges)
    return states, edges


def of_kind(graph: Graph, deadlocks: bool, budget: Budget) -> Graph:
    """A part's share of the complete traces, or of the deadlocks.

    In a deadlock every part has stopped for good, though some may have finished.
    """
    ends = [
        tag if (not edges if deadlocks else tag == COMPLETE) else None
        for edges, tag in zip(graph.edges, graph.ends, strict=True)
    ]
    if ends == graph.ends:
        return graph

    def expand(state: int) -> tuple[Edges, int | None]:
        budget.spend(1)
        return graph.edges[state], ends[state]

    return build(graph.root, expand, budget)
