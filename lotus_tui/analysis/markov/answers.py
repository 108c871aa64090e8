"""The answer to a property, as a number and in words."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.markov.arithmetic import (
    DECIMALS,
    FRACTIONS,
    WIDE,
    Number,
    Values,
)
from lotus_tui.analysis.markov.estimates import approximate, estimate, sharper, side
from lotus_tui.analysis.markov.problem import Problem
from lotus_tui.analysis.markov.resolution import problem_of
from lotus_tui.model.evaluation import COMPARISONS
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine, Property

_DIGITS = 9
_LARGEST = sys.float_info.max


@dataclass(frozen=True, eq=False)
class Answer:
    value: float | bool
    """The number or, for a query with a bound, whether that holds."""
    number: float
    exact: Fraction | None
    """The number as a fraction, if that was asked for and it is finite."""
    per_state: NDArray[np.float64]
    """The number for a run that starts in each state of the machine."""
    text: str
    limit: Fraction | None = None
    """What the query's bound compares the number with."""


def answer(
    machine: Machine, prop: Property, *, exact: bool = False, job: Job | None = None
) -> Answer:
    job = job or Job()
    problem = problem_of(machine, prop, job)
    with localcontext(WIDE):
        found = estimate(problem, FRACTIONS, job) if exact else approximate(problem, job)
        holds = None
        if bound := problem.bound:
            while (sign := side(problem, found, bound.limit)) is None:
                found = sharper(problem, found, job, f"the answer, {_text(problem, found.number)},")
            holds = COMPARISONS[bound.relation](sign, 0)
        number, text = _as_float(found.number), _text(problem, found.number)
        if number == _LARGEST or (found.number > 0 and number < sys.float_info.min):
            job.warn(f"{text} is beyond the range of a float; as a number it is given as {number}")
        per_state = _per_state(found.values.take(np.arange(machine.state_count)))
    fraction = found.number if exact and number != math.inf else None
    if fraction is not None and fraction.denominator != 1:
        text = f"{fraction_text(fraction)} = {text}"
    elif fraction is not None:
        text = fraction_text(fraction)
    if bound is None or holds is None:
        return Answer(number, number, fraction, per_state, text)
    return Answer(holds, number, fraction, per_state, f"{str(holds).lower()} ({text})", bound.limit)


def fraction_text(value: Fraction) -> str:
    """As `str`, which refuses very long integers."""
    numerator, denominator = Decimal(value.numerator), Decimal(value.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def _as_float(number: Number) -> float:
    """Infinite only if the number is."""
    return float(number if isinstance(number, float) or number < _LARGEST else _LARGEST)


def _per_state(values: Values) -> NDArray[np.float64]:
    numbers = values.numbers
    if numbers.dtype == object:
        try:
            numbers = np.minimum(numbers.astype(np.float64), _LARGEST)
        except OverflowError:
            numbers = np.array([_as_float(number) for number in numbers])
    return np.where(values.infinite, math.inf, numbers)


def _text(problem: Problem, number: Number) -> str:
    if isinstance(number, float):
        return "infinite"
    decimal = DECIMALS.convert(number) if isinstance(number, Fraction) else number
    with localcontext(prec=_DIGITS):
        short = decimal.normalize()
    is_one = isinstance(number, Fraction) and number == 1
    if short == 1 and not is_one and problem.query.is_probability:
        return "almost 1"
    return f"{short:f}" if -5 <= short.adjusted() < _DIGITS else f"{short:e}"
