"""Answers over ranges of parameters, and where each bound begins or ceases to hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, pairwise, product

from lotus_tui.analysis.markov.answers import Answer
from lotus_tui.model.job import Job

Point = Mapping[str, Fraction]

_FINER = 1000
"""A threshold is narrowed down to this part of a step."""
_MOST_NARROWED = 8


@dataclass(frozen=True)
class Threshold:
    """Two values of the last parameter, of which a bound holds at only one."""

    query: int
    others: Point
    """The values of the other parameters."""
    before: Fraction
    after: Fraction
    holds_before: bool


@dataclass(frozen=True)
class Sweep:
    ranges: Mapping[str, Sequence[Fraction]]
    points: list[Point]
    """The last parameter varies fastest."""
    answers: list[list[Answer]]
    """For each point, the answer to each query."""
    thresholds: list[Threshold]

    @property
    def parameter(self) -> str:
        return list(self.ranges)[-1]

    def curves(self) -> Iterator[tuple[Point, range]]:
        """For each combination of the other parameters, their values and the rows that have it."""
        length = len(self.ranges[self.parameter])
        for start in range(0, len(self.points), length):
            others = dict(islice(self.points[start].items(), len(self.ranges) - 1))
            yield others, range(start, start + length)


def sweep(
    ranges: Mapping[str, Sequence[Fraction]], ask: Callable[[Point], list[Answer]], job: Job
) -> Sweep:
    """`ask` answers every query at one point."""
    points: list[Point] = [
        dict(zip(ranges, each, strict=True)) for each in product(*ranges.values())
    ]
    # Each state's value is dropped, since a large model would have many at every point.
    answers = [
        [replace(each, per_state=each.per_state[:0].copy()) for each in ask(point)]
        for point in job.each(points, "sweeping")
    ]
    found = Sweep(ranges, points, answers, [])
    thresholds, name = list(_between_points(found)), found.parameter
    # Whole numbers may be counts, which have nothing between them.
    if any(value.denominator != 1 for value in ranges[name]) and len(thresholds) <= _MOST_NARROWED:
        thresholds = [_bisected(each, name, ask) for each in thresholds]
    return replace(found, thresholds=thresholds)


def _between_points(found: Sweep) -> Iterator[Threshold]:
    for others, rows in found.curves():
        for first, second in pairwise(sorted(rows, key=lambda r: found.points[r][found.parameter])):
            before, after = (found.points[row][found.parameter] for row in (first, second))
            pairs = zip(found.answers[first], found.answers[second], strict=True)
            for query, (one, other) in enumerate(pairs):
                if isinstance(one.value, bool) and one.value != other.value:
                    yield Threshold(query, others, before, after, one.value)


def _bisected(rough: Threshold, name: str, ask: Callable[[Point], list[Answer]]) -> Threshold:
    start, unit, low, high = rough.before, (rough.after - rough.before) / _FINER, 0, _FINER
    while high - low > 1:
        middle = (low + high) // 2
        holds = ask({**rough.others, name: start + middle * unit})[rough.query].value
        low, high = (middle, high) if holds == rough.holds_before else (low, middle)
    return replace(rough, before=start + low * unit, after=start + high * unit)
