"""Liveness properties as data: progress properties, and formulas of fluent LTL."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from lotus_tui.model.errors import NOWHERE, Span


class Fluent(NamedTuple):
    """True from one of the actions in `on` until one of those in `off`."""

    name: str
    on: frozenset[str]
    off: frozenset[str]
    initially: bool = False


class Happened(NamedTuple):
    """True only just after one of these actions."""

    actions: frozenset[str]


Operator: TypeAlias = Literal["!", "X", "[]", "<>", "&&", "||", "->", "<->", "U", "W"]


class Operation(NamedTuple):
    """`&&` and `||` take any number of operands."""

    operator: Operator
    operands: tuple[Formula, ...]


Formula: TypeAlias = bool | Fluent | Happened | Operation


class Assertion(NamedTuple):
    name: str
    formula: Formula
    text: str = ""
    """As it was written."""
    span: Span = NOWHERE


class Progress(NamedTuple):
    """One of `actions` keeps happening; if `given`, only where one of those keeps happening."""

    name: str
    actions: frozenset[str]
    given: frozenset[str] | None = None
    span: Span = NOWHERE


class Starved(NamedTuple):
    """How progress fails: in some terminal set, `actions` never happen and only `left` do."""

    actions: frozenset[str]
    left: frozenset[str]
