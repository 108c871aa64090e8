"""The drawn chart that a term stands for, when there is one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lotus_tui.formats.chart_source import source_of
from lotus_tui.formats.z120.generating import generated
from lotus_tui.formats.z120.reader import read
from lotus_tui.model.chart import Chart, Compound, Coregion, Event, Item, Term, events_of
from lotus_tui.model.errors import InputError, listing


def as_drawn(chart: Chart) -> Chart:
    """Refuses unless the term is a parallel of sequences and coregions, each on one instance."""
    if chart.flow:
        raise chart.only_z120()
    if chart.term is None:
        return chart
    try:
        items = tuple(item for axis in _axes(chart.term) for item in _items(axis))
        # Reading it checks that messages pair, and puts the items in their order.
        text = generated(replace(chart, items=items, term=None))
        (drawn,) = read(source_of(chart.name, text)).models
    except InputError as fault:
        raise InputError(
            f"the term {chart.name} has no Z.120 form: {fault.message.partition(';')[0]}; "
            "save it as .pa, or export its traces with `lotus traces -o`"
        ) from None
    assert isinstance(drawn, Chart)
    return replace(drawn, text=generated(drawn), actors=chart.actors)


def _joined_by(operator: str, term: Term) -> Iterator[Term]:
    if isinstance(term, Compound) and term.operator == "+" and len(term.terms) != 1:
        if not term.terms:
            raise InputError("a chart has no symbol for delta")
        raise InputError("it has a choice (+), which in a chart all instances make together")
    if isinstance(term, Compound) and (term.operator == operator or len(term.terms) < 2):
        for part in term.terms:
            yield from _joined_by(operator, part)
    else:
        yield term


def _axes(term: Term) -> Iterator[Term]:
    parts: dict[str, list[Term]] = defaultdict(list)
    for part in _joined_by("||", term):
        instances = list(dict.fromkeys(event.instance for event in events_of([part])))
        if len(instances) > 1:
            raise InputError(f"one sequence orders events of {listing(instances)}")
        for instance in instances:
            parts[instance].append(part)
    return (Compound("||", tuple(each)) for each in parts.values())


def _items(axis: Term) -> Iterator[Item]:
    for step in _joined_by(".", axis):
        events = tuple(events_of([step]))
        if not all(isinstance(part, Event) for part in _joined_by("||", step)):
            raise InputError(f"{events[0].instance} runs whole sequences in parallel")
        if events:
            yield events[0] if len(events) == 1 else Coregion(events[0].instance, events)
