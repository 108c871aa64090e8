"""A chart or a trace laid out as rows from top to bottom, for the terminal and for every export.

A row has no coordinates. It says what is drawn on which instances, and which elements it shows.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from lotus_tui.model.chart import (
    Act,
    Chart,
    Compound,
    Condition,
    Coregion,
    Event,
    Fragment,
    Item,
    Operand,
    Term,
    Trace,
    events_of,
    instances_of,
    operands_of,
    own_events,
    pair_events,
)
from lotus_tui.model.job import Job
from lotus_tui.model.reading_order import Node, nodes_of, scheduled


class Kind(Enum):
    MESSAGE = auto()
    """Sent and received on one row. Either end may be the environment."""
    SEND = auto()
    RECEIVE = auto()
    """The halves of a message that are on different rows."""
    IN_TRANSIT = auto()
    """An output whose input has not happened when a trace ends."""
    LOST = auto()
    FOUND = auto()
    ACTION = auto()
    SHARED_ACTION = auto()
    START_TIMER = auto()
    STOP_TIMER = auto()
    TIMEOUT = auto()
    CREATE = auto()
    STOP = auto()
    CONDITION = auto()
    COREGION = auto()
    COREGION_END = auto()
    BOX = auto()
    OPERAND = auto()
    """The line above each operand of a box but the first."""
    BOX_END = auto()
    BLOCKED = auto()
    DEADLOCK = auto()


class Row(NamedTuple):
    kind: Kind
    on: tuple[str, ...]
    """The instances that it lies on, from the left; for an arrow, where it starts and ends."""
    text: str = ""
    """The label; for a box or an operand, the guard."""
    elements: tuple[Item, ...] = ()
    """The events that it shows, output first; or its condition, coregion or fragment."""
    message: int | None = None
    """Equal for a SEND and its RECEIVE. None for a half that is drawn without the other."""
    moment: int | None = None
    """In a trace, the index of its moment."""
    is_unmatched: bool = False
    """Whether it is a half of a message that has no other half anywhere."""

    @property
    def events(self) -> list[Event]:
        return [element for element in self.elements if isinstance(element, Event)]

    @property
    def fragment(self) -> Fragment:
        """That of a BOX, OPERAND or BOX_END."""
        (fragment,) = self.elements
        assert isinstance(fragment, Fragment)
        return fragment


@dataclass(frozen=True)
class Layout:
    title: str
    instances: tuple[str, ...]
    rows: Sequence[Row]
    actors: frozenset[str] = frozenset()
    is_timed: bool = False
    """Whether the order of all rows has meaning, and not only that along each instance."""


def lay_out_chart(chart: Chart, job: Job, compact: bool = False, in_order: bool = False) -> Layout:
    """The rows of a basic chart or a term, in reading order.

    With `compact`, for a medium that draws rows side by side, coregions may overlap other rows.
    With `in_order`, rows that are independent stay in the order of the text.
    """
    shared = [name for item in chart.items for name in instances_of(item)]
    instances = tuple(dict.fromkeys([*_instances(chart.instances, chart.events), *shared]))
    items, is_timed = (chart.items, False) if chart.term is None else _items(chart.term, instances)
    rows = _ChartRows(chart, instances, is_timed, compact, in_order).operand(items)
    return Layout(chart.name, instances, list(job.each(rows)), chart.actors, is_timed)


def lay_out_trace(trace: Trace, title: str = "") -> Layout:
    """A row for each moment that has events, then at a deadlock what each instance waits for."""
    events = [event for moment in trace.moments for event in moment.events]
    instances = _instances(trace.instances, [*events, *trace.blocked])
    rows = list(_moment_rows(trace, instances))
    if trace.deadlocks and instances:
        rows += [
            Row(Kind.BLOCKED, (event.instance,), f"waits {awaited(event)}", (event,))
            for event in trace.blocked
        ]
        rows.append(Row(Kind.DEADLOCK, instances, "deadlock"))
    return Layout(title, instances, rows, is_timed=True)


def label_of(event: Event) -> str:
    return f"{event.name}({event.arguments})" if event.arguments else event.name


def awaited(event: Event) -> str:
    """The words after "waits", for an instance that is blocked at `event`."""
    if event.act is Act.IN:
        return f"for {label_of(event)} from {event.sender}"
    if event.act is Act.OUT:
        return f"to send {label_of(event)} to {event.receiver}"
    verb = {
        Act.ACTION: "to do",
        Act.START_TIMER: "to start",
        Act.TIMEOUT: "for timeout",
        Act.CREATE: "to create",
    }.get(event.act, "to stop")
    return f"{verb} {label_of(event)}".rstrip()


def _instances(declared: Iterable[str], events: Iterable[Event]) -> tuple[str, ...]:
    """The declared instances, then any other that an event needs."""
    names = dict.fromkeys(declared)
    for event in events:
        names.setdefault(event.instance)
        if event.act is Act.CREATE:
            names.setdefault(event.name)
        elif event.is_paired:
            names.setdefault(event.partner)
    return tuple(names)


def event_row(event: Event, message: int | None = None, moment: int | None = None) -> Row:
    text = label_of(event)
    on: tuple[str, ...] = (event.instance,)
    if event.act is Act.CREATE:
        kind, on, text = Kind.CREATE, (event.instance, event.name), "create"
    elif not event.is_message:
        kind = Kind[event.act.name]
    elif event.stray:
        kind = Kind.LOST if event.act is Act.OUT else Kind.FOUND
    else:
        half = Kind.SEND if event.act is Act.OUT else Kind.RECEIVE
        kind, on = half if event.is_paired else Kind.MESSAGE, (event.sender, event.receiver)
    return Row(kind, on, text, (event,), message, moment)


def _moment_rows(trace: Trace, instances: tuple[str, ...]) -> Iterator[Row]:
    in_transit = set(trace.in_transit)
    for index, (_, events, sent_at) in enumerate(trace.moments):
        if len(events) > 1 and events[0].act is Act.ACTION:
            on = tuple(sorted({event.instance for event in events}, key=instances.index))
            yield Row(Kind.SHARED_ACTION, on, label_of(events[0]), events, moment=index)
        elif len(events) > 1:
            output, arrival = sorted(events, key=lambda event: event.act is Act.IN)
            on = output.sender, output.receiver
            yield Row(Kind.MESSAGE, on, label_of(output), (output, arrival), index, index)
        elif events:
            row = event_row(events[0], index if events[0].act is Act.OUT else sent_at, index)
            if index in in_transit:
                row = row._replace(kind=Kind.IN_TRANSIT)
            elif row.kind is Kind.RECEIVE and sent_at is None:
                row = row._replace(is_unmatched=True)
            yield row


class _ChartRows:
    def __init__(
        self,
        chart: Chart,
        instances: tuple[str, ...],
        is_timed: bool,
        compact: bool,
        in_order: bool,
    ):
        self._instances, self._is_timed, self._compact = instances, is_timed, compact
        self._halves_in_term = _count_halves(() if chart.term is None else chart.events)
        self._numbered, self._in_order = 0, in_order

    def operand(self, items: Sequence[Item]) -> Iterator[Row]:
        events = own_events(items)
        ambiguous = self._ambiguous(events)
        partners = pair_events(events, outputs_first=self._is_timed)
        if ambiguous and not self._is_timed:
            partners = [
                None if e.channel in ambiguous else partners[n] for n, e in enumerate(events)
            ]
        first_number, self._numbered = self._numbered, self._numbered + len(events)

        def own_row(index: int) -> Row:
            event, partner = events[index], partners[index]
            if partner is None:
                is_unmatched = event.is_paired and event.channel not in ambiguous
                return event_row(event)._replace(is_unmatched=is_unmatched)
            kind = Kind.SEND if event.act is Act.OUT else Kind.RECEIVE
            sent, received = (index, partner) if kind is Kind.SEND else (partner, index)
            output = events[sent]
            text = label_of(output if output.arguments else events[received])
            return Row(kind, (output.instance, output.partner), text, (event,), first_number + sent)

        nodes = nodes_of(items, partners, self._compact)
        groups = (
            _as_written(nodes)
            if self._is_timed
            else scheduled(nodes, self._compact, self._in_order)
        )
        for group in groups:
            yield from self._group(group, [own_row(index) for index in group[0].events])

    def _ambiguous(self, events: list[Event]) -> set[object]:
        """The channels of a term on which an input may take an output of another operand."""
        here, everywhere = (
            _count_halves(events if self._halves_in_term else ()),
            self._halves_in_term,
        )
        return {
            channel
            for channel, _ in here
            if everywhere[channel, Act.OUT] and everywhere[channel, Act.IN]
            if any(here[channel, act] != everywhere[channel, act] for act in (Act.OUT, Act.IN))
        }

    def _group(self, group: tuple[Node, ...], event_rows: list[Row]) -> Iterator[Row]:
        # Both halves of a message to oneself can be in one coregion.
        in_coregions = {id(node.siblings): node for node in group if node.coregion}.values()
        for node in in_coregions:
            if node.coregion and not any(each.placed for each in node.siblings):
                yield Row(Kind.COREGION, node.instances, elements=(node.coregion,))
        item = group[0].item
        if isinstance(item, Fragment):
            yield from self._box(item, self._from_the_left(group[0]))
        elif isinstance(item, Condition):
            yield Row(Kind.CONDITION, self._from_the_left(group[0]), item.name, (item,))
        elif len(group) == 2:
            send = event_rows[0]
            yield Row(Kind.MESSAGE, send.on, send.text, (item, group[1].item), send.message)
        else:
            yield from event_rows
        for node in in_coregions:
            if node.coregion and all(each.placed or each in group for each in node.siblings):
                yield Row(Kind.COREGION_END, node.instances, elements=(node.coregion,))

    def _box(self, fragment: Fragment, on: tuple[str, ...]) -> Iterator[Row]:
        for index, operand in enumerate(fragment.operands or [Operand(())]):
            yield Row(Kind.OPERAND if index else Kind.BOX, on, operand.guard, (fragment,))
            yield from self.operand(operand.items)
        yield Row(Kind.BOX_END, on, elements=(fragment,))

    def _from_the_left(self, node: Node) -> tuple[str, ...]:
        return tuple(sorted(node.instances, key=self._instances.index))


def _count_halves(events: Iterable[Event]) -> Counter[tuple[object, Act]]:
    return Counter((event.channel, event.act) for event in events if event.is_paired)


def _as_written(nodes: list[Node]) -> Iterator[tuple[Node, ...]]:
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if not node.placed:
            group = (node, following) if following and node.other_half is following else (node,)
            yield group
            for each in group:
                each.placed = True


def _items(term: Term, instances: tuple[str, ...]) -> tuple[Sequence[Item], bool]:
    """A term as items, and whether it orders events of different instances."""
    parts: dict[str, list[Term]] = defaultdict(list)
    for part in operands_of(term, "||"):
        owners = {event.instance for event in events_of([part])}
        if len(owners) > 1:
            return _items_as_written(term, instances), True
        for instance in owners:
            parts[instance].append(part)
    terms = {instance: Compound("||", tuple(own)) for instance, own in parts.items()}
    return [item for name in terms for item in _items_as_written(terms[name], (name,))], False


def _items_as_written(term: Term, instances: tuple[str, ...]) -> list[Item]:
    """The events as written, with boxes across `instances` for `+` and `||`."""
    if isinstance(term, Event):
        return [term]
    operands = list(operands_of(term, term.operator))
    if term.operator == "." or len(operands) < 2:
        return [item for operand in operands for item in _items_as_written(operand, instances)]
    events = tuple(operand for operand in operands if isinstance(operand, Event))
    if term.operator == "||" and len(instances) == 1 and len(events) == len(operands):
        return [Coregion(instances[0], events)]
    inside = tuple(Operand(tuple(_items_as_written(operand, instances))) for operand in operands)
    return [Fragment("alt" if term.operator == "+" else "par", instances, inside)]
