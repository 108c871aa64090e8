"""Breadth-first search of a machine or a digraph, linear whether it is deep or wide."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from lotus_tui.graphs.arrays import run_starts, write_first
from lotus_tui.graphs.digraph import Digraph
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Adjacency, Machine
from lotus_tui.model.run import Run
from lotus_tui.model.text import counted

# These thresholds hold for every search that has both a plain and a NumPy path.
NARROW = 96
"""Up to this many waiting transitions, a plain loop beats NumPy's cost per call."""
PLAIN_BATCH = 2048
"""The most states that a plain loop visits before its caller checks limits and cancellation."""
BATCH = 1 << 15
"""About how many transitions NumPy handles at once: this bounds the working memory."""

G = TypeVar("G", bound=Digraph | Machine)

_UNSEEN = -2
_START = -1


@dataclass(frozen=True, eq=False)
class SearchTree(Generic[G]):
    """A shortest path to every reachable state."""

    graph: G
    order: Indices
    """The reachable states, nearest first."""
    via: Indices
    """The transition that first reached each state; negative where there is none."""

    @property
    def reached(self) -> Mask:
        return self.via > _UNSEEN

    def nearest(self, wanted: Mask) -> int | None:
        found = self.order[wanted[self.order]]
        return int(found[0]) if len(found) else None

    def path_to(self, state: int) -> list[int]:
        """The transitions from the start to `state`, which must be reachable."""
        via, source, path = self.via.data, self.graph.source.data, []
        while (transition := via[state]) >= 0:
            path.append(transition)
            state = source[transition]
        return path[::-1]

    def run_to(self: SearchTree[Machine], state: int | None) -> Run | None:
        if state is None or self.via[state] == _UNSEEN:
            return None
        return Run(self.graph, tuple(self.path_to(state)))

    def run_to_nearest(self: SearchTree[Machine], wanted: Mask) -> Run | None:
        return self.run_to(self.nearest(wanted))


def search(
    graph: G, job: Job | None = None, usable: Mask | None = None, *, start: int = 0
) -> SearchTree[G]:
    """Searches along the `usable` transitions (by default, all).

    A machine is searched from its initial state, and a digraph from `start`.
    """
    job = job or Job()
    size = graph.size if isinstance(graph, Digraph) else graph.state_count
    start = start if isinstance(graph, Digraph) else graph.initial
    if usable is None and not start and (tree := _as_numbered(graph, size, job)):
        return tree
    queue = _Queue(graph, size, start, usable)
    while queue.done < queue.count:
        job.tick(f"{counted(queue.count, 'state')} searched")
        if not queue.visit_singly():
            queue.visit_batch()
    return SearchTree(graph, queue.order[: queue.count], queue.via)


def first_batch(successors: Adjacency, states: Indices) -> Indices:
    """The first of `states`, and as many more as have about `BATCH` transitions in all."""
    states = states[: BATCH // 4]
    totals = np.cumsum(successors.starts[states + 1] - successors.starts[states])
    return states[: np.searchsorted(totals, BATCH) + 1]


def _as_numbered(graph: G, size: int, job: Job) -> SearchTree[G] | None:
    """Without searching, if the states are numbered breadth-first already, as a product's are."""
    source, count = graph.source, min(1, size)
    if np.any(source[1:] < source[:-1]):
        return None
    via = np.full(size, _START, np.int64)
    for start in range(0, len(source), BATCH):
        job.tick()
        highest = np.maximum.accumulate(graph.target[start : start + BATCH])
        edges = np.flatnonzero(run_starts(highest) & (highest >= count))
        met = np.arange(count, count + len(edges))
        if np.any(highest[edges] != met) or np.any(source[start + edges] >= met):
            return None
        via[met], count = start + edges, count + len(edges)
    via[count:] = _UNSEEN
    return SearchTree(graph, np.arange(count, dtype=np.int32), via)


class _Queue:
    """`order[:done]` has been visited and `order[done:count]` is waiting."""

    def __init__(
        self, graph: Digraph | Machine, size: int, start: int, usable: Mask | None
    ) -> None:
        self._successors = graph.successors
        # An unusable transition is turned to the one state that is never new.
        self._target = graph.target if usable is None else np.where(usable, graph.target, start)
        self.order: Indices = np.empty(size, np.int32)
        self.via: Indices = np.full(size, _UNSEEN, np.int64)
        self.done = self.count = 0
        if size:
            self.order[0], self.via[start], self.count = start, _START, 1

    def visit_singly(self) -> bool:
        """Visits states for as long as the frontier is narrow. False if it is not."""
        successors = self._successors
        gathered = range(len(self._target)) if successors.order is None else successors.order.data
        starts, targets = successors.starts.data, self._target.data
        order, via, done, count = self.order.data, self.via.data, self.done, self.count
        pause = done + PLAIN_BATCH
        while done < count and done < pause:
            start, stop = starts[order[done]], starts[order[done] + 1]
            if (count - done) * (stop - start + 1) > NARROW:
                break
            for edge in gathered[start:stop]:
                if via[target := targets[edge]] == _UNSEEN:
                    via[target], order[count] = edge, target
                    count += 1
            done += 1
        moved = done > self.done
        self.done, self.count = done, count
        return moved

    def visit_batch(self) -> None:
        states = first_batch(self._successors, self.order[self.done : self.count])
        edges = self._successors.of_all(states)
        edges = edges[np.flatnonzero(self.via.take(self._target[edges]) == _UNSEEN)]
        targets = self._target[edges]
        write_first(self.via, targets, edges)
        found = targets[self.via[targets] == edges]
        self.order[self.count : self.count + len(found)] = found
        self.done += len(states)
        self.count += len(found)
