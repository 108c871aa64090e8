"""FSP's operators as closures over a scope, in Java's 32-bit arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from lotus_tui.languages.fsp import syntax
from lotus_tui.model.errors import InputError

Value: TypeAlias = int | str
Scope: TypeAlias = Mapping[str, Value]
"""Parameters and variables; their first letters keep them apart."""
Function: TypeAlias = Callable[[Scope], Value]

_HALF = 2**31


def _quotient(left: int, right: int) -> int:
    size = abs(left) // abs(right)
    return size if (left < 0) == (right < 0) else -size


_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "<<": lambda left, right: left << (right & 31),
    ">>": lambda left, right: left >> (right & 31),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&": operator.and_,
    "^": operator.xor,
    "|": operator.or_,
    "&&": lambda left, right: left != 0 and right != 0,
    "||": lambda left, right: left != 0 or right != 0,
    # LTSA takes a negative number for true in a guard, yet for false under `!`.
    "!": lambda _, right: right <= 0,
}


def arithmetic(term: syntax.Arithmetic, left_of: Function, right_of: Function) -> Function:
    """A unary operator is given 0 on its left."""
    apply = _BINARY[term.operator]

    def value(scope: Scope) -> Value:
        left, right = left_of(scope), right_of(scope)
        if type(left) is not int or type(right) is not int:
            return _compared_labels(term, left, right)
        try:
            result = apply(left, right)
        except ZeroDivisionError:
            raise InputError.at(term.span, "this divides by zero") from None
        return +result if -_HALF <= result < _HALF else (result + _HALF) % (2 * _HALF) - _HALF

    if (
        isinstance(term.left, syntax.Name)
        and isinstance(term.right, int)
        and (term.right or term.operator not in "/%")
    ):
        return _with_number(term.left.text, apply, term.right, value)
    return value


def _with_number(
    variable: str, apply: Callable[[int, int], int], number: int, otherwise: Function
) -> Function:
    """The commonest terms, such as `i+1` and `i<N`, in one call where they would take three."""

    def value(scope: Scope) -> Value:
        left = scope.get(variable)
        if type(left) is int and -_HALF <= (result := apply(left, number)) < _HALF:
            return +result
        return otherwise(scope)

    return value


def _compared_labels(term: syntax.Arithmetic, left: Value, right: Value) -> int:
    if term.operator in ("==", "!="):
        return int((left == right) == (term.operator == "=="))
    label = left if isinstance(left, str) else right
    raise InputError.at(term.span, f"'{term.operator}' needs a number, but got the label {label}")


def speller(template: str, functions: Sequence[Function]) -> Callable[[Scope], str]:
    """Most labels have at most two indices, and a loop over them would double the time."""
    match functions:
        case []:
            return lambda _scope: template
        case [only]:
            return lambda scope: template % only(scope)
        case [first, second]:
            return lambda scope: template % (first(scope), second(scope))
    return lambda scope: template % tuple([each(scope) for each in functions])
