"""Answers a property in floats, decimals or fractions: the cheapest that is precise enough."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.markov.arithmetic import (
    DECIMALS,
    FLOATS,
    FRACTIONS,
    SMALLEST,
    WIDE,
    Arithmetic,
    Number,
    UntrustedError,
    Values,
    WorkLimit,
)
from lotus_tui.analysis.markov.measures import mean_after, measure
from lotus_tui.analysis.markov.problem import Problem, problem_of
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine, Property

_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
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


@dataclass(frozen=True, eq=False)
class _Estimate:
    values: Values
    number: Number
    """At the start. A Fraction is exact, whichever arithmetic was used; so is infinity."""
    arithmetic: Arithmetic


def answer(
    machine: Machine, prop: Property, *, exact: bool = False, job: Job | None = None
) -> Answer:
    job = job or Job()
    problem = problem_of(machine, prop, job)
    with localcontext(WIDE):
        found = _estimate(problem, FRACTIONS, job) if exact else _approximate(problem, job)
        holds = None
        if bound := problem.query.bound:
            while (side := _side(problem, found, bound.limit)) is None:
                found = _sharper(problem, found, job)
            holds = _RELATIONS[bound.relation](side, 0)
        number, text = _as_float(found.number), _text(problem, found.number)
        if number == _LARGEST or (found.number > 0 and number < sys.float_info.min):
            job.warn(f"{text} is beyond the range of a float; as a number it is given as {number}")
        per_state = _per_state(found.values.take(np.arange(machine.state_count)))
    fraction = found.number if exact and number != math.inf else None
    if fraction is not None and fraction.denominator != 1:
        text = f"{fraction_text(fraction)} = {text}"
    elif fraction is not None:
        text = fraction_text(fraction)
    if holds is None:
        return Answer(number, number, fraction, per_state, text)
    return Answer(holds, number, fraction, per_state, f"{str(holds).lower()} ({text})")


def fraction_text(value: Fraction) -> str:
    """As `str`, which refuses very long integers."""
    numerator, denominator = Decimal(value.numerator), Decimal(value.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def _approximate(problem: Problem, job: Job) -> _Estimate:
    needs_no_solver = problem.query.steps is not None and len(problem.starts) == 1
    if needs_no_solver or not problem.chain.is_small:
        try:
            return _estimate(problem, FLOATS, job)
        except UntrustedError:
            pass
    return _estimate(problem, DECIMALS, job)


def _estimate(problem: Problem, arithmetic: Arithmetic, job: Job) -> _Estimate:
    job.tick()
    work_limit = WorkLimit(arithmetic, job)
    values = measure(problem, work_limit)
    at_start = values.take(problem.starts)
    if at_start.infinite.any():
        return _Estimate(values, math.inf, arithmetic)
    if at_start.zero.all() or at_start.one.all():
        return _Estimate(values, Fraction(int(at_start.one.all())), arithmetic)
    number = at_start.numbers[0]
    if problem.prefix and len(problem.starts) > 1:
        number = mean_after(problem.prefix, problem.origin, values.numbers, work_limit)
    if arithmetic is FLOATS and not SMALLEST < number < 1 / SMALLEST:
        raise UntrustedError
    return _Estimate(values, Decimal(number) if arithmetic is FLOATS else number, arithmetic)


def _side(problem: Problem, found: _Estimate, limit: Fraction) -> int | None:
    """The sign of the answer minus `limit`; None if the estimate is too close to tell."""
    number = found.number
    if not isinstance(number, Decimal):
        return int(number > limit) - int(number < limit)
    if limit == 1 and problem.query.measure != "arrival":
        return -1  # Had it been 1, the graph would have said so.
    rounded, doubt = map(DECIMALS.convert, (limit, found.arithmetic.doubt))
    if abs(number - rounded) <= doubt * rounded:
        return None
    return 1 if number > rounded else -1


def _sharper(problem: Problem, found: _Estimate, job: Job) -> _Estimate:
    try:
        return _estimate(problem, DECIMALS if found.arithmetic is FLOATS else FRACTIONS, job)
    except LimitError:
        raise LimitError(
            f"the answer, {_text(problem, found.number)}, is so close to the bound that only exact "
            "fractions can compare them, and those take more work here than the limit allows"
        ) from None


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
    if short == 1 and not is_one and problem.query.measure != "arrival":
        return "almost 1"
    return f"{short:f}" if -5 <= short.adjusted() < _DIGITS else f"{short:e}"
