"""Breadth-first search of a machine, linear whether it is deep or wide."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lotus_tui.graphs.arrays import run_starts, write_first
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.run import Run
from lotus_tui.model.text import counted

BATCH = 1 << 17
"""About how many transitions are handled at once: this bounds the working memory."""
NARROW = 96
"""Up to this many waiting states and transitions, a plain loop beats NumPy's cost per call."""

_STATES_PER_TICK = 4096
_UNSEEN = -2
_START = -1


@dataclass(frozen=True, eq=False)
class SearchTree:
    """A shortest way to every reachable state."""

    machine: Machine
    order: Indices
    """The reachable states, nearest first."""
    via: Indices
    """The transition that first reached each state; negative where there is none."""

    @property
    def reached(self) -> Mask:
        return self.via > _UNSEEN

    def run_to(self, state: int) -> Run | None:
        via, source = self.via.data, self.machine.source.data
        if via[state] == _UNSEEN:
            return None
        steps = []
        while (step := via[state]) != _START:
            steps.append(step)
            state = source[step]
        return Run(self.machine, tuple(reversed(steps)))

    def run_to_nearest(self, wanted: Mask) -> Run | None:
        found = self.order[wanted[self.order]]
        return self.run_to(int(found[0])) if len(found) else None


def search(machine: Machine, job: Job | None = None, usable: Mask | None = None) -> SearchTree:
    """Searches from the initial state, along the `usable` transitions (by default, all)."""
    job = job or Job()
    if usable is None and (tree := _as_numbered(machine, job)):
        return tree
    queue = _Queue(machine, usable)
    while queue.done < queue.count:
        job.tick(f"{counted(queue.count, 'state')} searched")
        if not queue.visit_singly():
            queue.visit_batch()
    return SearchTree(machine, queue.order[: queue.count], queue.via)


def _as_numbered(machine: Machine, job: Job) -> SearchTree | None:
    """Without searching, if the states are numbered breadth-first already, as a product's are."""
    source, count = machine.source, min(1, machine.state_count)
    if machine.initial or np.any(source[1:] < source[:-1]):
        return None
    via = np.full(machine.state_count, _START, np.int64)
    for start in range(0, len(source), BATCH):
        job.tick()
        highest = np.maximum.accumulate(machine.target[start : start + BATCH])
        steps = np.flatnonzero(run_starts(highest) & (highest >= count))
        met = np.arange(count, count + len(steps))
        if np.any(highest[steps] != met) or np.any(source[start + steps] >= met):
            return None
        via[met], count = start + steps, count + len(steps)
    via[count:] = _UNSEEN
    return SearchTree(machine, np.arange(count, dtype=np.int32), via)


def _first_batch(machine: Machine, states: Indices) -> Indices:
    """The first of `states`, and as many more as have about `BATCH` transitions in all."""
    starts = machine.successors.starts
    states = states[: BATCH // 8]
    totals = np.cumsum(starts[states + 1] - starts[states])
    return states[: np.searchsorted(totals, BATCH) + 1]


class _Queue:
    """`order[:done]` has been visited and `order[done:count]` is waiting."""

    def __init__(self, machine: Machine, usable: Mask | None) -> None:
        self._machine = machine
        # An unusable transition is turned to the one state that is never new.
        self._target = (
            machine.target if usable is None else np.where(usable, machine.target, machine.initial)
        )
        self.order: Indices = np.empty(machine.state_count, np.int32)
        self.via: Indices = np.full(machine.state_count, _UNSEEN, np.int64)
        self.done = self.count = 0
        if machine.state_count:
            self.order[0], self.via[machine.initial], self.count = machine.initial, _START, 1

    def visit_singly(self) -> bool:
        """Visits states for as long as the frontier is narrow. False if it is not."""
        successors = self._machine.successors
        gathered = range(len(self._target)) if successors.order is None else successors.order.data
        starts, targets = successors.starts.data, self._target.data
        order, via, done, count = self.order.data, self.via.data, self.done, self.count
        pause = done + _STATES_PER_TICK
        while done < count and done < pause:
            start, stop = starts[order[done]], starts[order[done] + 1]
            if (count - done) * (stop - start + 1) > NARROW:
                break
            for step in gathered[start:stop]:
                if via[target := targets[step]] == _UNSEEN:
                    via[target], order[count] = step, target
                    count += 1
            done += 1
        moved = done > self.done
        self.done, self.count = done, count
        return moved

    def visit_batch(self) -> None:
        states = _first_batch(self._machine, self.order[self.done : self.count])
        steps = self._machine.successors.of_all(states)
        steps = steps[np.flatnonzero(self.via.take(self._target[steps]) == _UNSEEN)]
        targets = self._target[steps]
        write_first(self.via, targets, steps)
        found = targets[self.via[targets] == steps]
        self.order[self.count : self.count + len(found)] = found
        self.done += len(states)
        self.count += len(found)
