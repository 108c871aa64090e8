"""What is claimed of a machine's endless runs: progress, and formulas of fluent LTL."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Fluent:
    """True from one of the actions in `on` until one of those in `off`."""

    name: str
    on: frozenset[str]
    off: frozenset[str]
    initially: bool = False


@dataclass(frozen=True)
class Happened:
    """True only just after one of these actions."""

    actions: frozenset[str]


Operator: TypeAlias = Literal["!", "X", "[]", "<>", "&&", "||", "->", "<->", "U", "W"]


@dataclass(frozen=True)
class Operation:
    """`&&` and `||` take any number of operands."""

    operator: Operator
    operands: tuple[Formula, ...]


Formula: TypeAlias = bool | Fluent | Happened | Operation


@dataclass(frozen=True)
class Assertion:
    name: str
    formula: Formula


@dataclass(frozen=True)
class Progress:
    """One of `actions` keeps happening; if `given`, only where one of those keeps happening."""

    name: str
    actions: frozenset[str]
    given: frozenset[str] | None = None
