"""Queries about the next few steps."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from lotus_tui.analysis.markov.arithmetic import (
    DECIMALS,
    FLOATS,
    ROUNDOFF,
    Calculator,
    Numbers,
    UntrustedError,
    Values,
)
from lotus_tui.model.column import Mask
from lotus_tui.model.errors import LimitError

_TOLERANCE = 5e-10
_STEP_OVERHEAD = 30
_SQUARED_SIZE = 100


def next_step(calculator: Calculator, goal: Mask) -> Values:
    chain = calculator.chain
    numbers = calculator.expected(calculator.ones(goal))
    return calculator.chances(numbers, ~chain.just_before(goal), ~chain.just_before(~goal))


def within(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Values:
    """The chance of being in `good` after `steps`, if a run stops once it is out of `moving`."""
    chain = calculator.chain
    # Only sums and products of positive numbers are taken, so the roundings merely add up.
    roundings = steps * (2 * int(np.bincount(chain.source)[moving].max(initial=0)) + 3)
    if calculator.arithmetic is FLOATS and roundings * ROUNDOFF > _TOLERANCE:
        raise UntrustedError
    try:
        possible = _can_end_in(calculator, moving, good, steps)
        fallible = _can_end_in(calculator, moving, ~good, steps)
        numbers = _numbers(calculator, moving, good, steps)
    except LimitError as limit:
        raise LimitError(f"{limit.message}; ask about fewer steps than {steps:,}") from None
    return calculator.chances(numbers, ~possible, ~fallible)


def _can_end_in(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Mask:
    """This only grows or only shrinks, so it settles within as many steps as there are nodes."""
    chain = calculator.chain

    def step(marked: Mask) -> Mask:
        return np.where(moving, chain.just_before(marked), good)

    work = len(chain.source) * FLOATS.cost / 2
    return _repeated(calculator, step, good, min(steps, chain.size), lambda _: work)


def _numbers(calculator: Calculator, moving: Mask, good: Mask, steps: int) -> Numbers:
    chain, first = calculator.chain, calculator.ones(good)
    size = int(moving.sum()) + 1
    if calculator.arithmetic is DECIMALS and size <= _SQUARED_SIZE and steps > 10 * size**2:
        return _by_squaring(calculator, moving, good, steps)
    edges = np.flatnonzero(moving[chain.source])
    source, target, weights = chain.source[edges], chain.target[edges], calculator.weights[edges]

    def step(numbers: Numbers) -> Numbers:
        return np.where(moving, calculator.summed(source, weights * numbers[target]), first)

    def work(numbers: Numbers) -> float:
        return (len(edges) + chain.size / 4) * calculator.budget.price(numbers)

    return _repeated(calculator, step, first, steps, work)


def _repeated(
    calculator: Calculator,
    step: Callable[[Numbers], Numbers],
    numbers: Numbers,
    steps: int,
    work: Callable[[Numbers], float],
) -> Numbers:
    for left in reversed(range(steps)):
        cost = work(numbers) + _STEP_OVERHEAD
        calculator.budget.spend(cost, ahead=cost * left)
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
        calculator.budget.spend(len(power) ** 3)
        steps, odd = divmod(steps, 2)
        found = power @ found if odd else found
        power = power @ power
    return np.where(moving, found[place], calculator.ones(good))
