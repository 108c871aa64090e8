"""What the operators do: as in JavaScript, but exact, and with errors where it gives NaN."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from lotus_tui.model.errors import LotusError
from lotus_tui.model.project import Value
from lotus_tui.runtime.values import (
    brief,
    limited_number,
    limited_string,
    number_in,
    printed,
    value_text,
)

Binary = Callable[[Value, Value], Value]


class ExecutionError(LotusError):
    """A guard or an action that cannot be carried out with the present values."""


def number(symbol: str, value: Value) -> Fraction:
    if isinstance(value, bool | str):
        raise ExecutionError(f"{symbol} takes numbers, not {brief(value_text(value))}")
    return value


def _arithmetic(
    symbol: str, apply: Callable[[Fraction, Fraction], Fraction], left: Value, right: Value
) -> Value:
    try:
        return limited_number(apply(number(symbol, left), number(symbol, right)))
    except ZeroDivisionError:
        raise ExecutionError("division by zero") from None


def _remainder(dividend: Fraction, divisor: Fraction) -> Fraction:
    size = abs(dividend) % abs(divisor)
    return -size if dividend < 0 else size


def _plus(left: Value, right: Value) -> Value:
    if isinstance(left, str) or isinstance(right, str):
        return limited_string(printed(left) + printed(right))
    return _arithmetic("+", operator.add, left, right)


def _order(symbol: str, compare: Callable[[Any, Any], bool], left: Value, right: Value) -> bool:
    if _kind(left) is not _kind(right) or isinstance(left, bool):
        both = " and ".join(brief(value_text(value)) for value in (left, right))
        raise ExecutionError(f"{symbol} takes two numbers or two strings, not {both}")
    return compare(left, right)


def _identical(left: Value, right: Value) -> bool:
    return _kind(left) is _kind(right) and left == right


def _equal(left: Value, right: Value) -> bool:
    """Values of two kinds are compared as numbers, so that `"123" == 123`."""
    return left == right if _kind(left) is _kind(right) else _as_number(left) == _as_number(right)


def _as_number(value: Value) -> Fraction | bool | None:
    return number_in(value.strip() or "0") if isinstance(value, str) else value


def _kind(value: Value) -> type:
    return type(value) if isinstance(value, bool | str) else Fraction


BINARY: dict[str, Binary] = {
    "+": _plus,
    "-": partial(_arithmetic, "-", operator.sub),
    "*": partial(_arithmetic, "*", operator.mul),
    "/": partial(_arithmetic, "/", operator.truediv),
    "%": partial(_arithmetic, "%", _remainder),
    "<": partial(_order, "<", operator.lt),
    "<=": partial(_order, "<=", operator.le),
    ">": partial(_order, ">", operator.gt),
    ">=": partial(_order, ">=", operator.ge),
    "=": _equal,
    "==": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "===": _identical,
    "!==": lambda left, right: not _identical(left, right),
}

UNARY: dict[str, Callable[[Value], Value]] = {
    "!": operator.not_,
    "-": lambda value: -number("-", value),
    "+": partial(number, "+"),
    "++": lambda value: limited_number(number("++", value) + 1),
    "--": lambda value: limited_number(number("--", value) - 1),
}
