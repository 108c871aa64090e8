"""The reachable product of a graph and an automaton that reads a letter on each edge."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from lotus_tui.analysis.logic.graph import Graph
from lotus_tui.graphs.arrays import spread
from lotus_tui.graphs.search import BATCH
from lotus_tui.model.column import Column, Indices, Mask, indices
from lotus_tui.model.job import Job
from lotus_tui.model.text import counted

NARROW = 48
"""Up to this many waiting nodes, a plain loop beats NumPy's cost per call."""

_NODES_PER_TICK = 1024

Moves = Callable[[int, int], Iterable[tuple[int, int]]]
"""From a state and a letter to the next states, each with an output. All are sets of bits."""


@dataclass(frozen=True, eq=False)
class Lettered:
    graph: Graph
    letters: Column[int]
    """A set of bits for each edge."""

    def having(self, bit: int) -> Mask:
        return self.letters.where(lambda letter: letter >> bit & 1)


def product(
    read: Lettered, start: int, moves: Moves, job: Job, goal: int | None = None
) -> tuple[Lettered, Column[int]]:
    """The product, lettered with the outputs, and the automaton's state in each of its nodes.

    It grows breadth-first, and no further once the automaton has reached `goal`.
    """
    growing = _Growing(read, start, moves)
    while growing.waiting and goal not in growing.state_codes:
        job.tick(f"{counted(len(growing.keys), 'state')} checked")
        if growing.waiting <= NARROW:
            growing.visit_singly()
        else:
            growing.visit_batch()
        job.check_states(len(growing.keys))
    return growing.result()


class _Growing:
    """A node's key is `code of the automaton's state * size of the graph + node of the graph`."""

    def __init__(self, read: Lettered, start: int, moves: Moves) -> None:
        self._graph, self._letters, self._moves = read.graph, read.letters, moves
        self._states = [start]
        self.state_codes = {start: 0}
        self._output_codes: dict[int, int] = {}
        self._known_moves: dict[int, list[tuple[int, int]]] = {}
        self.keys = [read.graph.initial]
        self._numbers = {read.graph.initial: 0}
        self._done = 0
        # Four numbers an edge: source, target, the graph's edge and the output's code.
        self._edges = array("i")

    @property
    def waiting(self) -> int:
        return len(self.keys) - self._done

    def visit_singly(self) -> None:
        graph, width = self._graph, len(self._letters.values)
        targets, letters = graph.target.data, self._letters.codes.data
        for _ in range(_NODES_PER_TICK):
            state, node = divmod(self.keys[self._done], graph.size)
            for edge in graph.successors.of(node):
                for after, output in self._coded_moves(state * width + letters[edge]):
                    target = self._number(after * graph.size + targets[edge])
                    self._edges.extend((self._done, target, edge, output))
            self._done += 1
            if not 0 < self.waiting <= NARROW:
                return

    def visit_batch(self) -> None:
        graph, starts = self._graph, self._graph.successors.starts
        states, nodes = np.divmod(self.keys[self._done : self._done + BATCH // 8], graph.size)
        degrees = starts[nodes + 1] - starts[nodes]
        taken = min(len(nodes), int(np.searchsorted(np.cumsum(degrees), BATCH)) + 1)
        edges = graph.successors.of_all(nodes[:taken])
        owners = np.repeat(np.arange(taken), degrees[:taken])
        situations = states[owners] * len(self._letters.values) + self._letters.codes[edges]
        rows, afters, outputs = self._all_moves(situations)
        keys, places = np.unique(
            afters * graph.size + graph.target[edges[rows]], return_inverse=True
        )
        targets = indices(map(self._number, keys.tolist()))[places]
        found = np.column_stack([owners[rows] + self._done, targets, edges[rows], outputs])
        self._edges.frombytes(found.astype(np.intc).tobytes())
        self._done += taken

    def result(self) -> tuple[Lettered, Column[int]]:
        source, target, edge, output = np.frombuffer(self._edges, np.intc).reshape(-1, 4).T.copy()
        graph = Graph(len(self.keys), 0, source, target, self._graph.step[edge])
        states = Column(np.array(self.keys) // self._graph.size, self._states)
        return Lettered(graph, Column(output, tuple(self._output_codes))), states

    def _all_moves(self, situations: Indices) -> tuple[Indices, Indices, Indices]:
        """For every move: the row of its situation, the next state and the output."""
        distinct, places = np.unique(situations, return_inverse=True)
        lists = [self._coded_moves(each) for each in distinct.tolist()]
        counts = indices(map(len, lists))
        table = np.array([move for moves in lists for move in moves], np.int64).reshape(-1, 2)
        rows, copies = spread(counts[places])
        chosen = table[(np.cumsum(counts) - counts)[places[rows]] + copies]
        return rows, chosen[:, 0], chosen[:, 1]

    def _coded_moves(self, situation: int) -> list[tuple[int, int]]:
        if situation not in self._known_moves:
            state, letter = divmod(situation, len(self._letters.values))
            outputs = self._output_codes
            self._known_moves[situation] = [
                (self._state_code(after), outputs.setdefault(output, len(outputs)))
                for after, output in self._moves(self._states[state], self._letters.values[letter])
            ]
        return self._known_moves[situation]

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
