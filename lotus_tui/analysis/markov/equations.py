"""The linear system of every unbounded query: the expected reward until a run leaves a set."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lotus_tui.analysis.markov.arithmetic import Calculator, Numbers
from lotus_tui.model.column import Indices, Mask

_SETTLING_STEPS = 20


@dataclass(frozen=True, eq=False)
class Equations:
    """For each i: `(leak[i] + sum of weight) * x[i] = reward[i] + sum of weight * x[column]`.

    The sums are over the entries of row i, and rows ascend. Self-loops are on neither side, so
    `1 - p`, which loses digits, is never formed.
    """

    row: Indices
    column: Indices
    weight: Numbers
    leak: Numbers
    reward: Numbers
    terms: Indices
    """How many probabilities went into each row, each with its rounding."""


def equations_of(calculator: Calculator, inside: Mask, reward: Numbers) -> Equations:
    """The system over the nodes `inside`, which are numbered from 0 in their order."""
    source, target, weights = calculator.chain.source, calculator.chain.target, calculator.weights
    leaves, stays_in = inside[source] & (source != target), inside[target]
    inner, outer = np.flatnonzero(leaves & stays_in), np.flatnonzero(leaves & ~stays_in)
    place = np.cumsum(inside) - 1
    return Equations(
        row=place[source[inner]],
        column=place[target[inner]],
        weight=weights[inner],
        leak=calculator.summed(source[outer], weights[outer])[inside],
        reward=reward[inside],
        terms=np.bincount(source)[inside],
    )


def visit_estimates(size: int, source: Indices, target: Indices, weights: Numbers) -> Numbers:
    """Roughly how often each node is visited, by a few steps of power iteration."""
    visits = np.ones(size)
    for _ in range(_SETTLING_STEPS):
        visits += np.bincount(target, weights * visits[source], size)
    return visits
