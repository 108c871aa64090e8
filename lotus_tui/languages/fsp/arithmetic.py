"""FSP's operators, which are Java's on 32-bit integers."""

from __future__ import annotations

import operator
from collections.abc import Callable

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


def calculate(sign: str, left: int, right: int) -> int:
    """A unary operator is given 0 on its left."""
    return (_BINARY[sign](left, right) + _HALF) % (2 * _HALF) - _HALF
