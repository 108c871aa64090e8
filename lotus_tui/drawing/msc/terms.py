"""A process term as the items of a chart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from lotus_tui.model.chart import (
    Compound,
    Coregion,
    Event,
    Fragment,
    Item,
    Operand,
    Term,
    events_of,
)


def items_along_axes(term: Term) -> list[Item] | None:
    """None unless `term` is a parallel of terms that each keep to one instance."""
    parts: dict[str, list[Term]] = defaultdict(list)
    for part in _operands(term, "||"):
        instances = {event.instance for event in events_of([part])}
        if len(instances) > 1:
            return None
        for instance in instances:
            parts[instance].append(part)
    return [
        item
        for instance, terms in parts.items()
        for item in items_in_order(Compound("||", tuple(terms)), (instance,))
    ]


def items_in_order(term: Term, instances: tuple[str, ...]) -> list[Item]:
    """The events as written, with boxes across `instances` for `+` and `||`."""
    if isinstance(term, Event):
        return [term]
    operands = list(_operands(term, term.operator))
    if term.operator == "." or len(operands) < 2:
        return [item for operand in operands for item in items_in_order(operand, instances)]
    events = tuple(operand for operand in operands if isinstance(operand, Event))
    if term.operator == "||" and len(instances) == 1 and len(events) == len(operands):
        return [Coregion(instances[0], events)]
    inside = tuple(Operand(tuple(items_in_order(operand, instances))) for operand in operands)
    return [Fragment("alt" if term.operator == "+" else "par", instances, inside)]


def _operands(term: Term, operator: str) -> Iterator[Term]:
    if isinstance(term, Compound) and (term.operator == operator or len(term.terms) == 1):
        for inner in term.terms:
            yield from _operands(inner, operator)
    else:
        yield term
