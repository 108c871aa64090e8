"""Process terms: joining them, and writing them in the paper's notation."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

from lotus_tui.model.chart import Compound, Event, Term

Operator: TypeAlias = Literal[".", "+", "||"]

EMPTY = Compound(".", ())
"""The process that has finished."""
DEADLOCK = Compound("+", ())
"""A choice among nothing: the process that cannot finish."""

_BINDING = {"+": 0, "||": 1, ".": 2}
_JOINT = {"+": " + ", "||": " || ", ".": "."}


def joined(operator: Operator, terms: Iterable[Term]) -> Term:
    """`terms` under one operator, with no needless nesting and no needless empty process."""
    flat: list[Term] = []
    for term in terms:
        if isinstance(term, Compound) and term.operator == operator:
            flat += term.terms
        elif term != EMPTY or (operator == "+" and EMPTY not in flat):
            flat.append(term)
    if not flat:
        return DEADLOCK if operator == "+" else EMPTY
    return flat[0] if len(flat) == 1 else Compound(operator, tuple(flat))


def term_text(term: Term) -> str:
    """With the fewest brackets: `.` binds tightest, then `||`, then `+`."""
    pieces: list[str] = []
    pending: list[tuple[Term | str, int]] = [(term, 0)]
    while pending:
        part, outer = pending.pop()
        if isinstance(part, str):
            pieces.append(part)
        elif isinstance(part, Event):
            pieces.append(part.label)
        elif not part.terms:
            pieces.append("delta" if part.operator == "+" else "empty")
        elif len(part.terms) == 1:
            pending.append((part.terms[0], outer))
        else:
            binding = _BINDING[part.operator]
            spelled = [each for inner in part.terms for each in (_JOINT[part.operator], inner)][1:]
            if binding < outer:
                spelled = ["(", *spelled, ")"]
            pending += [(each, binding) for each in reversed(spelled)]
    return "".join(pieces)
