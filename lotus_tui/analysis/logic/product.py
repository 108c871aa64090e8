"""The reachable product of a graph and an automaton that reads a label on each edge."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from lotus_tui.graphs.arrays import spread
from lotus_tui.graphs.digraph import Digraph
from lotus_tui.graphs.search import BATCH, NARROW, PLAIN_BATCH, first_batch
from lotus_tui.model.column import Column, Indices, Mask, indices
from lotus_tui.model.job import Job
from lotus_tui.model.text import counted

_NARROW_NODES = NARROW // 2
"""A node has about two edges."""

Successors = Callable[[int, int], Iterable[tuple[int, int]]]
"""From a state and a label to the next states, each with an output. All are sets of bits."""


@dataclass(frozen=True, eq=False)
class LabelledGraph(Digraph):
    """A digraph whose edges stand for a machine's transitions."""

    initial: int
    transition: Indices
    """The machine's transition that each edge stands for."""
    labels: Column[int]
    """A set of bits for each edge."""

    def having(self, bit: int) -> Mask:
        return self.labels.where(lambda label: label >> bit & 1)


def product(
    graph: LabelledGraph, start: int, successors: Successors, job: Job, goal: int | None = None
) -> tuple[LabelledGraph, Column[int]]:
    """The product, labelled with the automaton's outputs, and its state in each node.

    It is explored breadth-first, and no further once the automaton has reached `goal`.
    """
    search = _ProductSearch(graph, start, successors)
    while search.waiting and goal not in search.state_codes:
        job.tick(f"{counted(len(search.keys), 'state')} checked")
        if search.waiting <= _NARROW_NODES:
            search.visit_singly()
        else:
            search.visit_batch()
        job.check_states(len(search.keys))
    return search.result()


class _ProductSearch:
    """A node's key is `code of the automaton's state * size of the graph + node of the graph`."""

    def __init__(self, graph: LabelledGraph, start: int, successors: Successors) -> None:
        self._graph, self._labels, self._successors = graph, graph.labels, successors
        self._states = [start]
        self.state_codes = {start: 0}
        self._output_codes: dict[int, int] = {}
        self._cache: dict[int, list[tuple[int, int]]] = {}
        self.keys = [graph.initial]
        self._numbers = {graph.initial: 0}
        self._done = 0
        # Four numbers an edge: source, target, the graph's edge and the output's code.
        self._edges = array("i")

    @property
    def waiting(self) -> int:
        return len(self.keys) - self._done

    def visit_singly(self) -> None:
        graph, width = self._graph, len(self._labels.values)
        targets, labels = graph.target.data, self._labels.codes.data
        for _ in range(PLAIN_BATCH):
            state, node = divmod(self.keys[self._done], graph.size)
            for edge in graph.successors.of(node):
                for after, output in self._coded_successors(state * width + labels[edge]):
                    target = self._number(after * graph.size + targets[edge])
                    self._edges.extend((self._done, target, edge, output))
            self._done += 1
            if not 0 < self.waiting <= _NARROW_NODES:
                return

    def visit_batch(self) -> None:
        graph, starts = self._graph, self._graph.successors.starts
        states, nodes = np.divmod(self.keys[self._done : self._done + BATCH // 4], graph.size)
        nodes = first_batch(graph.successors, nodes)
        edges = graph.successors.of_all(nodes)
        owners = np.repeat(np.arange(len(nodes)), starts[nodes + 1] - starts[nodes])
        pairs = states[owners] * len(self._labels.values) + self._labels.codes[edges]
        rows, afters, outputs = self._batch_successors(pairs)
        keys, places = np.unique(
            afters * graph.size + graph.target[edges[rows]], return_inverse=True
        )
        targets = indices(map(self._number, keys.tolist()))[places]
        found = np.column_stack([owners[rows] + self._done, targets, edges[rows], outputs])
        self._edges.frombytes(found.astype(np.intc).tobytes())
        self._done += len(nodes)

    def result(self) -> tuple[LabelledGraph, Column[int]]:
        source, target, edge, output = np.frombuffer(self._edges, np.intc).reshape(-1, 4).T.copy()
        transition, labels = self._graph.transition[edge], Column(output, tuple(self._output_codes))
        states = Column(np.array(self.keys) // self._graph.size, self._states)
        return LabelledGraph(len(self.keys), source, target, 0, transition, labels), states

    def _batch_successors(self, pairs: Indices) -> tuple[Indices, Indices, Indices]:
        """For each successor of the (state, label) `pairs`: its row, next state and output."""
        distinct, places = np.unique(pairs, return_inverse=True)
        lists = [self._coded_successors(each) for each in distinct.tolist()]
        counts = indices(map(len, lists))
        table = np.array([move for successors in lists for move in successors], np.int64).reshape(
            -1, 2
        )
        rows, copies = spread(counts[places])
        chosen = table[(np.cumsum(counts) - counts)[places[rows]] + copies]
        return rows, chosen[:, 0], chosen[:, 1]

    def _coded_successors(self, pair: int) -> list[tuple[int, int]]:
        if pair not in self._cache:
            state, label = divmod(pair, len(self._labels.values))
            outputs = self._output_codes
            self._cache[pair] = [
                (self._state_code(after), outputs.setdefault(output, len(outputs)))
                for after, output in self._successors(
                    self._states[state], self._labels.values[label]
                )
            ]
        return self._cache[pair]

    def _state_code(self, state: int) -> int:
        code = self.state_codes.setdefault(state, len(self._states))
        if code == len(self._states):
            self._states.append(state)
        return code

    def _number(self, key: int) -> int:
        number = self._numbers.setdefault(key, len(self.keys))
        if number == len(self.keys):
            self.keys.append(key)
        return number
