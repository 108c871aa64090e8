"""A machine for each instance of a chart: its own part, with the others' events unseen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lotus_tui.model.chart import Act, Chart, Delivery, Event
from lotus_tui.model.column import Column, indices
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.scenarios.nfa import Projection, EventNfa, projection
from lotus_tui.scenarios.semantics import Steps
from lotus_tui.scenarios.unrolling import Atom


def nfa_of(chart: Chart, job: Job) -> EventNfa:
    if chart.term is not None:
        raise InputError(f"{chart.name} is a process term, and this takes a chart")
    events = list(chart.events)
    if any(event.act is Act.CREATE for event in events):
        job.warn("an instance that is created is taken to be there from the start")
    if any(event.before for event in events):
        job.warn("'before' is followed only within a coregion")
    return EventNfa.of(chart)


def labels_of(events: Sequence[Event], delivery: Delivery) -> dict[Event, str]:
    """As in the chart's traces."""
    steps = Steps([Atom(event, 0, place) for place, event in enumerate(events)], delivery)
    return {event: steps.all[step].label for event, step in zip(events, steps.number, strict=True)}


def projection(nfa: EventNfa, instance: str, job: Job, *, whole: bool = True) -> Projection:
    """Unless `whole`, a message to oneself is its output alone."""

    def is_seen(event: Event) -> bool:
        is_echo = event.act is Act.IN and event.partner == instance
        return event.instance == instance and (whole or not is_echo)

    def count(states: int) -> None:
        job.tick()
        job.check_states(states)

    return projection(nfa, is_seen, count)


def synthesise(chart: Chart, job: Job | None = None) -> list[Machine]:
    """Both ends of a message have one action, so composing them gives sync delivery."""
    job = job or Job()
    nfa = nfa_of(chart, job)
    labels = labels_of(nfa.events, "sync")
    return [
        _machine(name, projection(nfa, name, job, whole=False), labels) for name in chart.instances
    ]


def _machine(name: str, part: Projection, labels: dict[Event, str]) -> Machine:
    rows = [(at, *move) for at, moves in enumerate(part.moves) for move in moves.items()]
    # Nothing can leave a final state, so one where the instance may also go on stays plain.
    final = [ends and not moves for ends, moves in zip(part.may_end, part.moves, strict=True)]
    return Machine.generated(
        name,
        np.where(final, Kind.FINAL, Kind.PLAIN).astype(np.uint8),
        indices(row[0] for row in rows),
        Column.of(labels[row[1]] for row in rows),
        indices(row[2] for row in rows),
    )
