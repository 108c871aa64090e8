"""Breadth-first search of a graph that is given by a successor function.

States are any hashable values. `successors(state)` yields (label, target) pairs.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job
from lotus_tui.model.text import counted

S = TypeVar("S", bound=Hashable)
L = TypeVar("L")
A = TypeVar("A", bound=Hashable)

Successors = Callable[[S], Iterable[tuple[L, S]]]


@dataclass
class StateSpace(Generic[S, L]):
    """The states met so far, numbered from 0 in breadth-first order, and their transitions."""

    states: list[S]
    numbers: dict[S, int]
    starts: list[int] = field(default_factory=lambda: [0])
    """The transitions of state `n` are those from `starts[n]` up to `starts[n + 1]`."""
    labels: list[L] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)

    @property
    def sources(self) -> Indices:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def by_state(self) -> Iterator[list[tuple[L, int]]]:
        """The labels and targets of each state's transitions."""
        for start, stop in pairwise(self.starts):
            yield list(zip(self.labels[start:stop], self.targets[start:stop], strict=True))


def explore(
    start: S, successors: Successors[S, L], job: Job, noun: str = "state", also: Iterable[S] = ()
) -> StateSpace[S, L]:
    """All that `start` and `also` lead to, within the state limit. Progress counts `noun`s."""
    roots = list(dict.fromkeys([start, *also]))
    space: StateSpace[S, L] = StateSpace(roots, {root: at for at, root in enumerate(roots)})
    states, numbers, labels, targets = space.states, space.numbers, space.labels, space.targets

    def progress() -> str:
        return counted(len(states), noun)

    for state in states:
        for label, target in successors(state):
            if (number := numbers.setdefault(target, len(states))) == len(states):
                states.append(target)
            labels.append(label)
            targets.append(number)
        job.check_states(len(states))
        job.spend(1 + len(targets) - space.starts[-1], progress)
        space.starts.append(len(targets))
    return space


class Search(Generic[S, L]):
    """Yields states nearest first, each before its successors, and keeps shortest paths."""

    def __init__(
        self, starts: Iterable[S], successors: Successors[S, L], job: Job, noun: str = "state"
    ) -> None:
        self.parents: dict[S, tuple[L, S] | None] = dict.fromkeys(starts)
        """For each state met, nearest first: the label that reached it, and from which state."""
        self._successors, self._job, self._noun = successors, job, noun

    def __iter__(self) -> Iterator[S]:
        parents, queue = self.parents, list(self.parents)

        def progress() -> str:
            return counted(len(queue), self._noun)

        for state in queue:
            yield state
            work = 1
            for label, target in self._successors(state):
                work += 1
                if target not in parents:
                    parents[target] = label, state
                    queue.append(target)
            self._job.spend(work, progress)

    def path_to(self, state: S) -> list[L]:
        labels = []
        while parent := self.parents[state]:
            label, state = parent
            labels.append(label)
        return labels[::-1]


def shortest_path(
    start: S, successors: Successors[S, L], is_goal: Callable[[S], bool], job: Job
) -> list[L] | None:
    """The labels on the way to the nearest goal, or None if there is no way."""
    search = Search([start], successors, job)
    return next((search.path_to(state) for state in search if is_goal(state)), None)


Subset = tuple[int, ...]
"""States of an automaton, sorted."""


def closure(states: Iterable[int], silent_targets: Sequence[Iterable[int]]) -> Subset:
    """`states`, and all that silent transitions lead to."""
    seen = set(states)
    found = list(seen)
    for state in found:
        for target in silent_targets[state]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return tuple(sorted(found))


def targets_by_label(
    states: Iterable[int], visible: Sequence[Iterable[tuple[A, int]]]
) -> dict[A, list[int]]:
    targets: dict[A, list[int]] = {}
    for state in states:
        for label, target in visible[state]:
            targets.setdefault(label, []).append(target)
    return targets


def determinise(
    start: int,
    visible: Sequence[Iterable[tuple[A, int]]],
    silent_targets: Sequence[Iterable[int]],
    job: Job,
    select: Callable[[Subset, dict[A, list[int]]], Mapping[A, list[int]]] | None = None,
) -> StateSpace[Subset, A]:
    """The subset construction, from each state's `visible` transitions and silent targets.

    `select` sees each subset with its targets by label, and may reorder or drop them.
    """

    def successors(subset: Subset) -> Iterator[tuple[A, Subset]]:
        job.spend(len(subset))
        targets = targets_by_label(subset, visible)
        for label, states in (select(subset, targets) if select else targets).items():
            yield label, closure(states, silent_targets)

    return explore(closure([start], silent_targets), successors, job, "subset")
