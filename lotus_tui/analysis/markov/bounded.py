"""Next and step-bounded until, by repeated matrix-vector products or by squaring the matrix."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from lotus_tui.analysis.markov.arithmetic import (
    FLOATS,
    FRACTIONS,
    ROUNDOFF,
    SMALLEST,
    Calculator,
    Numbers,
    UntrustedError,
    Values,
)
from lotus_tui.model.column import Mask
from lotus_tui.model.errors import LimitError

_TOLERANCE = 5e-10
_STEP_OVERHEAD = 20
_SQUARED_SIZE = 100
"""With so few moving nodes and many steps, squaring the matrix is quicker than stepping."""


def next_step(calculator: Calculator, goal: Mask) -> Values:
    chain = calculator.chain
    numbers = calculator.expected(calculator.ones(goal))
    return calculator.probabilities(numbers, ~chain.predecessors(goal), ~chain.predecessors(~goal))


def within(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Values:
    """The chance of being in `good` after `steps`, if a run stops once it is out of `moving`."""
    try:
        possible = _can_end_in(calculator, moving, good, steps)
        fallible = _can_end_in(calculator, moving, ~good, steps)
        numbers = _numbers(calculator, moving, good, steps)
    except LimitError as limit:
        raise LimitError(f"{limit.message}; ask about fewer steps than {steps:,}") from None
    return calculator.probabilities(numbers, ~possible, ~fallible)


def _can_end_in(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Mask:
    """The nodes with some path that is in `good` after `steps`.

    The set only grows or only shrinks, so it settles within as many steps as there are nodes.
    """
    chain = calculator.chain

    def step(marked: Mask) -> Mask:
        return np.where(moving, chain.predecessors(marked), good)

    work = len(chain.source) * FLOATS.cost
    return _repeated(calculator, step, good, min(steps, chain.size), lambda _: work)


def _numbers(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Numbers:
    chain, first = calculator.chain, calculator.ones(good)
    size = int(moving.sum()) + 1
    if calculator.arithmetic is not FRACTIONS and size <= _SQUARED_SIZE and steps > 30 * size**2:
        if calculator.arithmetic is FLOATS:
            raise UntrustedError
        return _by_squaring(calculator, moving, good, steps)
    out_degree = np.bincount(chain.source) * moving
    mean, operations = _mean_of_next(calculator, moving), int(out_degree.sum()) + chain.size / 4

    def step(numbers: Numbers) -> Numbers:
        return np.where(moving, mean(numbers), first)

    def work(numbers: Numbers) -> float:
        return operations * calculator.work_limit.price(numbers)

    # Only sums and products of positive numbers are taken, so the roundings merely add up.
    rounding = (2 * out_degree + 3) * moving * ROUNDOFF
    if calculator.arithmetic is not FLOATS or steps * rounding.max() <= _TOLERANCE:
        return _repeated(calculator, step, first, steps, work)

    # Few runs meet that worst case, so a bound on the error is carried along.
    def step_with_error(pair: Numbers) -> Numbers:
        numbers = step(pair[0])
        return np.array([numbers, mean(pair[1]) + rounding * numbers])

    pair = np.array([first, np.zeros(chain.size)])
    numbers, error = _repeated(calculator, step_with_error, pair, steps, lambda _: 2 * work(first))
    if np.any(error > _TOLERANCE * (numbers + SMALLEST)):
        raise UntrustedError
    return np.asarray(numbers)


def _mean_of_next(calculator: Calculator, moving: Mask) -> Callable[[Numbers], Numbers]:
    """The mean of some numbers one step later, for the moving nodes; 0 for the others."""
    chain = calculator.chain
    edges = np.flatnonzero(moving[chain.source])
    source, target, weights = chain.source[edges], chain.target[edges], calculator.weights[edges]
    if calculator.arithmetic is not FLOATS or chain.is_small:
        return lambda numbers: calculator.summed(source, weights * numbers[target])
    from scipy.sparse import csr_array

    matrix = csr_array((weights, (source, target)), shape=(chain.size, chain.size))
    return lambda numbers: matrix @ numbers


def _repeated(
    calculator: Calculator,
    step: Callable[[Numbers], Numbers],
    numbers: Numbers,
    steps: int,
    work: Callable[[Numbers], float],
) -> Numbers:
    for left in reversed(range(steps)):
        cost = work(numbers) + _STEP_OVERHEAD
        calculator.work_limit.spend(cost, ahead=cost * left)
        numbers, before = step(numbers), numbers
        if (numbers == before).all():
            break
    return numbers


def _by_squaring(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Numbers:
    """The last row and column stand for all the good nodes where a run has stopped."""
    chain, size = calculator.chain, int(moving.sum())
    place = np.where(moving, np.cumsum(moving) - 1, size)
    edges = moving[chain.source] & (moving | good)[chain.target]
    power = calculator.ones(np.zeros((size + 1, size + 1), np.bool_))
    power[size, size] += 1
    ends = place[chain.source[edges]], place[chain.target[edges]]
    np.add.at(power, ends, calculator.weights[edges])
    found = calculator.ones(np.append(good[moving], True))
    while steps:
        calculator.work_limit.spend(len(power) ** 3)
        steps, odd = divmod(steps, 2)
        found = power @ found if odd else found
        power = power @ power
    return np.where(moving, found[place], calculator.ones(good))
