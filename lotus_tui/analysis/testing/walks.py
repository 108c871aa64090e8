"""Tests drawn at random."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

from lotus_tui.analysis.testing.chances import chances_from
from lotus_tui.analysis.testing.graph import Graph
from lotus_tui.model.machine import Machine

Chooser = Callable[[int], int]
"""Picks a transition out of a state."""


def evenly(graph: Graph, seed: int) -> Chooser:
    choice = random.Random(seed).choice
    return lambda state: choice(graph.outgoing[state])


def by_probability(machine: Machine, seed: int) -> Chooser:
    choices = random.Random(seed).choices

    @cache
    def odds(state: int) -> tuple[list[int], list[float]]:
        chances = chances_from(machine, state)
        return list(chances), [float(bound) for bound in accumulate(chances.values())]

    def choose(state: int) -> int:
        steps, bounds = odds(state)
        return choices(steps, cum_weights=bounds)[0]

    return choose


def walks(graph: Graph, choose: Chooser, count: int, bound: int) -> Iterator[list[int]]:
    """Each stops at the first end that it comes to, or after `bound` steps."""
    for _ in range(count if graph.outgoing[graph.initial] else 0):
        walk = [choose(graph.initial)]
        while len(walk) < bound and not graph.is_end[state := graph.target[walk[-1]]]:
            walk.append(choose(state))
        yield walk
