"""Strong bisimulation, by Paige and Tarjan's partition refinement.

Each new block is a splitter once, for the blocks that lead into it. A counter holds the number of
transitions from one state by one action into one block, so it shows at once whether a state that
reaches the new block still reaches the rest of the old one. As in the search, wide work goes to
NumPy and narrow work to a plain loop.
"""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from lotus_tui.analysis.equivalence.lts import Lts
from lotus_tui.analysis.equivalence.partition import Partition
from lotus_tui.graphs.arrays import offsets, ranges, run_starts
from lotus_tui.graphs.search import PLAIN_BATCH
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job

NARROW = 48
"""Up to this many waiting blocks, or states in one, a plain loop beats NumPy's cost per call."""
DEEP = 20_000
"""After this many blocks used one by one, the graph is deep enough to be worth loading SciPy."""


def strong_classes(graph: Lts, job: Job) -> Indices:
    """Each state's class. As for every bisimulation here, they are numbered without gaps."""
    return strong_blocks(graph, job).block


def strong_blocks(graph: Lts, job: Job, shortcuts: bool = True) -> Partition:
    """The coarsest stable partition. Without `shortcuts`, one transition explains each split."""
    refinement = _Refinement(graph, job)
    blocks, used_singly = refinement.blocks, 0
    while refinement.used < blocks.count < graph.size:
        job.tick(f"{blocks.count:,} classes")
        if not (count := refinement.use_singly()):
            refinement.use_all()
        if shortcuts and used_singly <= DEEP < used_singly + count:
            blocks.split_all(np.arange(graph.size), _distances(graph, blocks))
        used_singly += count
    return blocks


class _Refinement:
    """The blocks from `used` on have yet to split others. Transitions are sorted by target."""

    def __init__(self, graph: Lts, job: Job) -> None:
        job.tick()
        self.blocks, self.used, self._job = Partition(graph.size), 1, job
        by_target = np.argsort(graph.target)
        self._source, self._action = graph.source[by_target], graph.action[by_target]
        self._starts = offsets(graph.target, graph.size)
        is_first = run_starts(graph.source) | run_starts(graph.action)
        self._counter = (np.cumsum(is_first) - 1)[by_target]
        self._counts = np.bincount(self._counter, minlength=len(by_target))
        self._counters = int(is_first.sum())
        self.blocks.split_all(np.arange(graph.size), graph.kinds.astype(np.int64))
        self.blocks.split_all(*_number_sets(graph.source[is_first], graph.action[is_first], job))

    def use_all(self) -> None:
        blocks, count = self.blocks, self.blocks.count
        states = blocks.members(np.arange(self.used, count))
        self.used = count
        degrees = self._starts[states + 1] - self._starts[states]
        edges, into = ranges(self._starts[states], degrees), blocks.block[states].repeat(degrees)
        matters = blocks.sizes(blocks.block[self._source[edges]]) > 1
        if matters.any():
            self._job.tick()
            edges, into, emptied = self._recount(edges[matters], into[matters])
            changes = (self._action[edges] * count + into) * 2 + emptied
            blocks.split_all(*_number_sets(self._source[edges], changes, self._job))

    def _recount(self, edges: Indices, into: Indices) -> tuple[Indices, Indices, Indices]:
        """For each new counter: one of its edges, its block, and 1 if the old one is now empty."""
        keys = self._counter[edges] * self.blocks.count + into
        by_key = np.argsort(keys)
        edges, firsts = edges[by_key], np.flatnonzero(run_starts(keys[by_key]))
        self._job.tick()
        sizes, counters = np.diff(firsts, append=len(edges)), self._counter[edges[firsts]]
        np.subtract.at(self._counts, counters, sizes)
        emptied = self._counts[counters] == 0
        # An emptied counter is used again, so there are never more of them than transitions.
        new = np.flatnonzero(~(emptied & run_starts(counters)))
        counters[new] = self._counters + np.arange(len(new))
        self._counters += len(new)
        self._counts[counters], self._counter[edges] = sizes, counters.repeat(sizes)
        return edges[firsts], into[by_key[firsts]], emptied.astype(np.int64)

    def use_singly(self) -> int:
        """Uses blocks for as long as they are few and small, and says how many."""
        blocks, before = self.blocks, self.used
        order, start, stop = blocks.order.data, blocks.start.data, blocks.stop.data
        starts, counter = self._starts.data, self._counter.data
        while 0 < blocks.count - self.used <= NARROW and self.used < before + PLAIN_BATCH:
            states = order[start[self.used] : stop[self.used]]
            if len(states) > NARROW:
                break
            self.used += 1
            by_counter = defaultdict(list)
            for state in states:
                for edge in range(starts[state], starts[state + 1]):
                    by_counter[counter[edge]].append(edge)
            self._split_by(self._changes(by_counter))
        return self.used - before

    def _changes(self, by_counter: dict[int, list[int]]) -> dict[int, list[int]]:
        source, action, counts = self._source.data, self._action.data, self._counts.data
        changes = defaultdict(list)
        for old, edges in by_counter.items():
            emptied = counts[old] == len(edges)
            changes[source[edges[0]]].append(action[edges[0]] * 2 + emptied)
            if not emptied:
                counts[old] -= len(edges)
                counts[self._counters] = len(edges)
                for edge in edges:
                    self._counter[edge] = self._counters
                self._counters += 1
        return changes

    def _split_by(self, changes: dict[int, list[int]]) -> None:
        block = self.blocks.block.data
        pieces: dict[int, dict[frozenset[int], list[int]]] = defaultdict(dict)
        for state, change in changes.items():
            pieces[block[state]].setdefault(frozenset(change), []).append(state)
        for own, alike in pieces.items():
            self.blocks.split_one(own, list(alike.values()))


def _number_sets(owners: Indices, values: Indices, job: Job) -> tuple[Indices, Indices]:
    """Each owner, and a number that it shares with just those that own the same values."""
    job.tick()
    values = np.unique(values, return_inverse=True)[1]
    owners, values = np.divmod(np.sort(owners * len(values) + values), max(len(values), 1))
    states, numbers, taken = [owners[:0]], [values[:0]], 0
    # Neighbours are paired off and the pairs numbered, until one number is left for each owner.
    while len(owners):
        job.tick()
        is_first, base = run_starts(owners), int(values.max()) + 2
        is_last, at = np.roll(is_first, -1), np.arange(len(owners))
        alone = is_first & is_last
        states.append(owners[alone])
        numbers.append(values[alone] + taken)
        taken += base
        left = np.flatnonzero(~alone & ((at - np.maximum.accumulate(at * is_first)) % 2 == 0))
        pairs = values[left] * base + np.where(is_last[left], 0, np.roll(values, -1)[left] + 1)
        owners, values = owners[left], np.unique(pairs, return_inverse=True)[1]
    return np.concatenate(states), np.concatenate(numbers)


def _distances(graph: Lts, blocks: Partition) -> Indices:
    """How far each state is from the newest block. This takes a long chain apart at once."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    ends = (graph.target.astype(np.int32), graph.source.astype(np.int32))
    backwards = csr_array((np.ones(len(graph.source)), ends), shape=(graph.size, graph.size))
    goal = blocks.members(np.array([blocks.count - 1]))
    distance = dijkstra(backwards, indices=goal, unweighted=True, min_only=True)
    return np.where(np.isfinite(distance), distance, graph.size).astype(np.int64)
