"""Finite sets of step sequences, each held as its smallest deterministic automaton."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import comb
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


Shape: TypeAlias = tuple[int, int]
"""All that the other parts need to know of a sequence: its length and its tag."""
Tally: TypeAlias = dict[Shape, int]


class Combinations:
    """Those in which the endings' tags together make up `wanted`.

    With `interleaved`, each way to merge the sequences counts separately.
    """

    def __init__(
        self, graphs: Sequence[Graph], wanted: int, interleaved: bool, budget: Budget
    ) -> None:
        self._graphs = graphs
        self._wanted = wanted
        self._stride = int(interleaved and len(graphs) > 1)
        """What a step adds to a length: nothing when lengths do not matter."""
        self._tallies = [_tallies(graph, self._stride, budget) for graph in graphs]
        self._from_part: list[Tally] = [{(0, 0): 1}]
        """For each part, the merges of it and of all later parts."""
        for tallies in reversed(self._tallies):
            self._from_part.append(
                _merged(tallies[-1] if tallies else {}, self._from_part[-1], budget)
            )
        self._from_part.reverse()
        self.count = self._completions(0, 0, 0)

    def _completions(self, part: int, length: int, tag: int) -> int:
        """The ways to finish one merge, of that length and tag, of the parts before `part`."""
        return sum(
            count * comb(length + more, more)
            for (more, other), count in self._from_part[part].items()
            if tag | other == self._wanted
        )

    def at(self, index: int) -> tuple[list[list[int]], int]:
        """A sequence for each graph, and which of their merges is meant."""
        words = []
        length = tag = 0
        merges = 1
        for part, tallies in enumerate(self._tallies):
            for shape, count in tallies[-1].items():
                own_merges = merges * comb(length + shape[0], length)
                each = own_merges * self._completions(part + 1, length + shape[0], tag | shape[1])
                if index < count * each:
                    break
                index -= count * each
            own_index, index = divmod(index, each)
            words.append(list(self._word(part, shape, own_index)))
            length, tag, merges = length + shape[0], tag | shape[1], own_merges
        return words, index

    def _word(self, part: int, shape: Shape, index: int) -> Iterator[int]:
        """Ending comes after going on, so that the first word leaves out nothing optional."""
        graph, tallies = self._graphs[part], self._tallies[part]
        state = graph.root
        while True:
            shape = (shape[0] - self._stride, shape[1])
            for step, target in graph.edges[state]:
                count = tallies[target].get(shape, 0)
                if index < count:
                    yield step
                    state = target
                    break
                index -= count
            else:
                return


def _tallies(graph: Graph, stride: int, budget: Budget) -> list[Tally]:
    """For each state, its ways to end, by shape. The shape of the first way comes first."""
    tallies: list[Tally] = []
    for edges, ending in zip(graph.edges, graph.ends, strict=True):
        tally: Tally = {}
        for _, target in edges:
            for (length, tag), count in tallies[target].items():
                shape = (length + stride, tag)
                tally[shape] = tally.get(shape, 0) + count
        if ending is not None:
            tally[0, ending] = tally.get((0, ending), 0) + 1
        budget.spend(len(tally) // 2)
        budget.job.tick()
        tallies.append(tally)
    return tallies


def _merged(first: Tally, second: Tally, budget: Budget) -> Tally:
    merged: Tally = defaultdict(int)
    for (length, tag), count in first.items():
        budget.spend(len(second) * (1 + length // 16))
        for (more, other), ways in second.items():
            merged[length + more, tag | other] += count * ways * comb(length + more, more)
    return merged


def merge_order(ranks: Sequence[Sequence[int]], index: int) -> Iterator[int]:
    """Whose turn it is at each step of the `index`-th merge. The first merge goes by rank."""
    left = {part: len(own) for part, own in enumerate(ranks) if own}
    total, merges = 0, 1
    for length in left.values():
        total += length
        merges *= comb(total, length)
    for remaining in range(total, 0, -1):
        for part in sorted(left, key=lambda part: ranks[part][-left[part]]):
            share = merges * left[part] // remaining
            if index < share:
                break
            index -= share
        yield part
        merges = share
        left[part] -= 1
        if not left[part]:
            del left[part]
