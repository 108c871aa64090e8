"""The one linear problem behind every unbounded query: what a run collects inside a set."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lotus_tui.analysis.markov.arithmetic import FLOATS, Calculator, Numbers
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


def _expected_reward(calculator: Calculator, inside: Mask, reward: Numbers) -> Numbers:
    """The expected sum of `reward` over a run's nodes until it leaves `inside`, as it surely does."""
    sums = calculator.ones(np.zeros_like(inside))
    if not inside.any():
        return sums
    equations = _equations(calculator, inside, reward)
    if calculator.arithmetic is FLOATS:
        from lotus_tui.analysis.markov.certified import solve

        sums[inside] = solve(equations, calculator.work_limit.job)
    else:
        from lotus_tui.analysis.markov.elimination import eliminate

        sums[inside] = eliminate(equations, calculator.work_limit)
    return sums


def _equations(calculator: Calculator, inside: Mask, reward: Numbers) -> Equations:
    source, target, weights = calculator.chain.source, calculator.chain.target, calculator.weights
    matrix, stays_in = inside[source] & (source != target), inside[target]
    inner, outer = np.flatnonzero(matrix & stays_in), np.flatnonzero(matrix & ~stays_in)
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
    """Roughly how often each node is visited. Rounds from a busy node are short."""
    visits = np.ones(size)
    for _ in range(_SETTLING_STEPS):
        visits += np.bincount(target, weights * visits[source], size)
    return visits
