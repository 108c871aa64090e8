"""Branching bisimulation.

A silent step is inert while it stays within a block. A state's signature is what it does directly,
with an inert step standing for its target's signature by number, so that signatures stay as small
as the transitions however long the silent paths are (the inductive signatures of Martens and
Laveaux). Only the states that a split can affect are looked at again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lotus_tui.analysis.equivalence.cycles import components
from lotus_tui.analysis.equivalence.graph import SILENT, Graph, in_order_of_appearance
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job

_INERT = -1
_UNCHANGED = -1
_Signature = frozenset[tuple[int, int]]


def branching_classes(graph: Graph, job: Job) -> Indices:
    alike = graph.kinds[graph.source] == graph.kinds[graph.target]
    component = components(graph, (graph.action == SILENT) & alike, job)
    blocks = _Refinement(graph.quotient(component, keep_silent_loops=False), job).finish()
    return in_order_of_appearance(blocks[component])[0]


class _Refinement:
    """For a graph in which every inert step leads to a lower state."""

    def __init__(self, graph: Graph, job: Job) -> None:
        self._job, self._moves = job, graph.moves
        self._sources = graph.neighbours(np.ones(len(graph.source), np.bool_), backwards=True)
        self._silent_sources = graph.neighbours(graph.action == SILENT, backwards=True)
        self._block: list[int] = graph.kinds.tolist()
        self._members: list[set[int]] = [set() for _ in range(max(self._block) + 1)]
        for state, block in enumerate(self._block):
            self._members[block].add(state)

    def finish(self) -> Indices:
        moved: Iterable[int] = range(len(self._block))
        while moved:
            self._job.tick(f"{len(self._members):,} classes")
            pieces = [(block, self._pieces(states)) for block, states in self._affected(moved)]
            moved = [state for block, parts in pieces for state in self._split(block, parts)]
        return np.array(self._block, np.int64)

    def _affected(self, moved: Iterable[int]) -> Iterable[tuple[int, list[int]]]:
        """Block by block, the states whose signatures may have changed."""
        block, members = self._block, self._members
        seen = set(moved)
        for state in moved:
            seen.update(self._sources[state])
        waiting = [state for state in seen if len(members[block[state]]) > 1]
        affected = defaultdict(list)
        for state in waiting:
            affected[block[state]].append(state)
            for source in self._silent_sources[state]:
                if source not in seen and block[source] == block[state]:
                    seen.add(source)
                    waiting.append(source)
        return affected.items()

    def _pieces(self, states: list[int]) -> list[list[int]]:
        """Some states of one block, grouped by signature."""
        if len(states) == 1:
            return [states]
        block, own = self._block, self._block[states[0]]
        signatures: list[_Signature] = []
        numbers: dict[_Signature, int] = {}
        number_of: dict[int, int] = {}
        pieces: list[list[int]] = []
        for state in sorted(states):
            moves, latest = set(), _UNCHANGED
            for action, target in self._moves[state]:
                if action == SILENT and block[target] == own:
                    number = number_of.get(target, _UNCHANGED)
                    latest = max(latest, number)
                    moves.add((_INERT, number))
                else:
                    moves.add((action, block[target]))
            if latest != _UNCHANGED and moves - signatures[latest] == {(_INERT, latest)}:
                number = latest
            elif (number := numbers.setdefault(new := frozenset(moves), len(pieces))) == len(
                pieces
            ):
                signatures.append(new)
                pieces.append([])
            number_of[state] = number
            pieces[number].append(state)
        return pieces

    def _split(self, block: int, pieces: list[list[int]]) -> list[int]:
        """The largest piece keeps the block, so no state moves more than log n times."""
        members = self._members[block]
        members.difference_update(*pieces)
        largest = max(pieces, key=len)
        if len(largest) > len(members):
            pieces = [piece for piece in (*pieces, list(members)) if piece and piece is not largest]
            self._members[block] = set(largest)
        for piece in pieces:
            for state in piece:
                self._block[state] = len(self._members)
            self._members.append(set(piece))
        return [state for piece in pieces for state in piece]
