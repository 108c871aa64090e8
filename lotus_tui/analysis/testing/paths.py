"""Tests as paths: all within given bounds, by depth-first search, or random walks."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from math import inf

from lotus_tui.analysis.testing import limits
from lotus_tui.analysis.testing.flow_graph import FlowGraph
from lotus_tui.analysis.testing.probabilities import distribution_of
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine

ADVICE = "give a small --bound, or try --cover transitions"


@dataclass(frozen=True)
class PathBounds:
    steps: float = inf
    revisits: float = inf
    """Of all states together."""
    visits_each: float = inf


class _Path:
    def __init__(self, graph: FlowGraph, path_bounds: PathBounds) -> None:
        self.graph, self.path_bounds = graph, path_bounds
        self.steps: list[int] = []
        self._visits = [0] * len(graph.is_end)
        self._visits[graph.initial] = 1
        self._revisits = 0

    def allowed_steps(self, state: int) -> list[int]:
        """The steps that are allowed, last first."""
        path_bounds, target, visits = self.path_bounds, self.graph.target, self._visits
        most = path_bounds.visits_each if self._revisits < path_bounds.revisits else 1
        left, distance = path_bounds.steps - len(self.steps), self.graph.to_stop.distance
        return [
            step
            for step in reversed(self.graph.outgoing[state])
            if visits[target[step]] < most and distance[target[step]] < left
        ]

    def take(self, step: int) -> int:
        state = self.graph.target[step]
        self.steps.append(step)
        self._revisits += self._visits[state] > 0
        self._visits[state] += 1
        return state

    def back(self) -> None:
        state = self.graph.target[self.steps.pop()]
        self._visits[state] -= 1
        self._revisits -= self._visits[state] > 0


def all_paths(graph: FlowGraph, path_bounds: PathBounds, job: Job) -> Iterator[limits.Steps]:
    """Those that stop at an end or, where no end can be reached, that can go no further."""
    path = _Path(graph, path_bounds)
    untried = [path.allowed_steps(graph.initial)]
    searched = 0
    while untried:
        if not untried[-1]:
            untried.pop()
            if path.steps:
                path.back()
            continue
        state = path.take(untried[-1].pop())
        untried.append(path.allowed_steps(state))
        if graph.is_end[state] or (not untried[-1] and graph.is_endless(state)):
            yield tuple(path.steps)
        # A search can be long and find nothing, so the limit on tests is not enough.
        work = 1 + len(graph.outgoing[state])
        limits.check(searched := searched + work, limits.MAX_SEARCHED, "steps searched", ADVICE)
        job.spend(work)


Chooser = Callable[[int], int]
"""Picks a transition out of a state."""


def evenly(graph: FlowGraph, seed: int) -> Chooser:
    choice = random.Random(seed).choice
    return lambda state: choice(graph.outgoing[state])


def by_probability(machine: Machine, seed: int) -> Chooser:
    choices = random.Random(seed).choices

    @cache
    def odds(state: int) -> tuple[list[int], list[float]]:
        chances = distribution_of(machine, state)
        return list(chances), [float(bound) for bound in accumulate(chances.values())]

    def choose(state: int) -> int:
        steps, bounds = odds(state)
        return choices(steps, cum_weights=bounds)[0]

    return choose


def walks(graph: FlowGraph, choose: Chooser, count: int, bound: int) -> Iterator[list[int]]:
    """Each stops at the first end that it comes to, or after `bound` steps."""
    for _ in range(count if graph.outgoing[graph.initial] else 0):
        walk = [choose(graph.initial)]
        while len(walk) < bound and not graph.is_end[state := graph.target[walk[-1]]]:
            walk.append(choose(state))
        yield walk
