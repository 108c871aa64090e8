"""Checking that each output has its input, and saying what is amiss when it has not."""

from __future__ import annotations

from collections import defaultdict, deque

from lotus_tui.formats.interleaving import Channel, channel_of
from lotus_tui.formats.z120.axes import Step
from lotus_tui.formats.z120.names import spelled
from lotus_tui.formats.z120.statements import Statement
from lotus_tui.model.chart import Act, Event
from lotus_tui.model.errors import error_at
from lotus_tui.model.source import Source


def check_paired(source: Source, steps: list[Step]) -> None:
    """`steps` are those of one operand: a message cannot cross the edge of a box."""
    waiting: dict[Channel, deque[tuple[Event, Statement]]] = defaultdict(deque)
    for event, statement in (each for step in steps for each in step.events):
        if event.is_paired:
            queue = waiting[channel_of(event)]
            if queue and queue[0][0].act is not event.act:
                queue.popleft()
            else:
                queue.append((event, statement))
    alone = sorted((each for q in waiting.values() for each in q), key=lambda at: at[1].start)
    if alone:
        event, statement = alone[0]
        others = [other for other, _ in alone if other.act is not event.act]
        raise error_at(source, statement.start, _explanation(event, others))


def _explanation(event: Event, others: list[Event]) -> str:
    is_output = event.act is Act.OUT
    problem = f"{event.partner} never {'receives' if is_output else 'sends'} {_identified(event)}"
    for other in others:
        if sum(a != b for a, b in zip(channel_of(event), channel_of(other), strict=True)) == 1:
            return (
                f"{problem}; line {other.line} has {_identified(other)} from {other.sender} "
                f"to {other.receiver}: should the two agree?"
            )
    verb, way, stray = ("in", "from", "to lost") if is_output else ("out", "to", "from found")
    half = f"{spelled(event.partner)}: {verb} {_identified(event)} {way} {spelled(event.instance)};"
    return f'{problem}; add "{half}" (inside the same box, if any), or write "{stray}"'


def _identified(event: Event) -> str:
    return ",".join(map(spelled, [event.name, event.id] if event.id else [event.name]))
