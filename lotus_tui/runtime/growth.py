"""Proving that a loop makes a variable grow for ever, so that unfolding can refuse at once.

One round of the loop is run on numbers that stand for their values in every round. If all its
guards hold for all of them, and it leaves each as the next round needs it, it never ends.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from lotus_tui.model.errors import LotusError
from lotus_tui.model.project import Value
from lotus_tui.runtime.interpreter import Code, Scope
from lotus_tui.runtime.values import typed


class _DependsOnRoundError(Exception):
    pass


def growing_variable(
    before: Mapping[str, Value], after: Mapping[str, Value], loop: Sequence[tuple[Code, Code]]
) -> str | None:
    """`loop` has the guards and actions that led from `before` to `after`. None proves nothing."""
    slopes = {
        name: new - old
        for name, new in after.items()
        if isinstance(new, Fraction) and isinstance(old := before.get(name), Fraction)
        if new != old
    }
    start: dict[str, Any] = dict(after)
    start |= {name: _Drift(start[name], slope) for name, slope in slopes.items()}
    scope = Scope(start, silent=True)
    try:
        for guard, action in loop:
            if not guard.run(scope):
                return None
            action.run(scope)
    except (_DependsOnRoundError, LotusError):
        return None
    wanted = start | {name: start[name] + slope for name, slope in slopes.items()}
    repeats = _shapes(start | scope.changes) == _shapes(wanted)
    return next(iter(slopes), None) if repeats else None


def _shapes(variables: Mapping[str, Any]) -> dict[str, object]:
    return {
        name: _terms(value) if isinstance(value, _Drift) else typed(value)
        for name, value in variables.items()
    }


def _terms(number: Any) -> tuple[Fraction, Fraction]:
    return (number.base, number.slope) if isinstance(number, _Drift) else (number, Fraction(0))


def _line(base: Fraction, slope: Fraction) -> _Drift | Fraction:
    return _Drift(base, slope) if slope else base


def _sign(number: Any) -> int:
    base, slope = _terms(number)
    if slope and base * slope <= 0:
        raise _DependsOnRoundError
    return (base > 0) - (base < 0)


@dataclass(frozen=True, eq=False)
class _Drift:
    """`base + slope * round`, for every round from 0. The interpreter takes it for a Fraction."""

    base: Fraction
    slope: Fraction

    # These pass the limit on digits, and make `printed` ask for `str`.
    numerator = denominator = 1

    def __add__(self, other: Any) -> _Drift | Fraction:
        base, slope = _terms(other)
        return _line(self.base + base, self.slope + slope)

    def __mul__(self, other: Any) -> _Drift | Fraction:
        if isinstance(other, _Drift):
            raise _DependsOnRoundError
        return _line(self.base * other, self.slope * other)

    def __mod__(self, other: Any) -> Fraction:
        if isinstance(other, _Drift) or self.slope % other:
            raise _DependsOnRoundError
        return Fraction(self.base % other)

    def __neg__(self) -> _Drift:
        return _Drift(-self.base, -self.slope)

    def __abs__(self) -> _Drift | Fraction:
        return self * _sign(self)

    def __sub__(self, other: Any) -> _Drift | Fraction:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> _Drift | Fraction:
        return (-self).__add__(other)

    def __truediv__(self, other: Any) -> _Drift | Fraction:
        return self.__mul__(Fraction(1) / other)

    def __bool__(self) -> bool:
        return _sign(self) != 0

    def __eq__(self, other: object) -> bool:
        return other is not None and _sign(self - other) == 0

    def __lt__(self, other: Any) -> bool:
        return _sign(self - other) < 0

    def __gt__(self, other: Any) -> bool:
        return _sign(self - other) > 0

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def _not_linear(self, *_: object) -> NoReturn:
        raise _DependsOnRoundError

    __radd__, __rmul__ = __add__, __mul__
    __rtruediv__ = __rmod__ = __str__ = _not_linear
