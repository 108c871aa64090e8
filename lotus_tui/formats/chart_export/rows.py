"""A chart or a trace as a flat list of things to draw, from top to bottom."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain
from unicodedata import normalize

from lotus_tui.formats.interleaving import Channel, channel_of, in_reading_order
from lotus_tui.formats.kinds import charts_of, check_readable
from lotus_tui.formats.z120.writer import as_basic_chart
from lotus_tui.model.chart import Act, Chart, Condition, Coregion, Event, Fragment, Item, Trace
from lotus_tui.model.job import Job
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output
from lotus_tui.model.text import printable


class Mark(Enum):
    MESSAGE = auto()
    """Sent and received on one row. Either end may be the environment."""
    SEND = auto()
    ARRIVAL = auto()
    IN_TRANSIT = auto()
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
    BOX_END = auto()
    BLOCKED = auto()
    DEADLOCK = auto()


@dataclass(frozen=True)
class Row:
    mark: Mark
    on: tuple[str, ...]
    """The instances that it lies on; for a message, the sender and the receiver."""
    text: str = ""
    message: int | None = None
    """Equal for a send and its arrival."""
    operator: str = ""


@dataclass(frozen=True)
class Sheet:
    title: str
    instances: tuple[str, ...]
    rows: Sequence[Row]
    actors: frozenset[str] = frozenset()

    def role_of(self, instance: str) -> str:
        return "actor" if instance in self.actors else "participant"


def trace_sheet(title: str, trace: Trace) -> Sheet:
    rows = list(_moment_rows(trace))
    if trace.deadlocks:
        rows += [Row(Mark.BLOCKED, (e.instance,), _waiting(e)) for e in trace.blocked]
        rows += [Row(Mark.DEADLOCK, trace.instances, "deadlock")] if trace.instances else []
    return Sheet(title, trace.instances, rows)


def _moment_rows(trace: Trace) -> Iterator[Row]:
    in_transit = set(trace.in_transit)
    for number, moment in enumerate(trace.moments):
        if not moment.events:
            continue
        event, *others = moment.events
        row = _event_row(event)
        if others and event.act is Act.ACTION:
            sharers = {each.instance for each in moment.events}
            yield Row(Mark.SHARED_ACTION, _in_order(sharers, trace.instances), row.text)
        elif others or not event.is_paired:
            yield row
        elif number in in_transit:
            yield replace(row, mark=Mark.IN_TRANSIT)
        elif event.act is Act.OUT:
            yield replace(row, mark=Mark.SEND, message=number)
        else:
            yield replace(row, mark=Mark.ARRIVAL, message=moment.sent_at)


def _waiting(event: Event) -> str:
    if event.act is Act.IN:
        return f"waits for {event.name} from {event.sender}"
    if event.act is Act.OUT:
        return f"waits to send {event.name} to {event.receiver}"
    return f"waits to do {event.label}"


def _event_row(event: Event) -> Row:
    text = f"{event.name}({event.arguments})" if event.arguments else event.name
    if event.act is Act.CREATE:
        return Row(Mark.CREATE, (event.instance, event.name), "create")
    if not event.is_message:
        return Row(Mark[event.act.name], (event.instance,), text)
    if event.stray:
        return Row(Mark.LOST if event.act is Act.OUT else Mark.FOUND, (event.instance,), text)
    return Row(Mark.MESSAGE, (event.sender, event.receiver), text)


def _in_order(some: Iterable[str], instances: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(some, key=instances.index))


def warn_of_escapes(sheet: Sheet, job: Job) -> None:
    """For formats that are read again, where an escape would come back as part of the name."""
    texts = chain([sheet.title], sheet.instances, (row.text for row in sheet.rows))
    if any(printable(text) != normalize("NFC", text) for text in texts):
        job.warn("line breaks and control characters in names are written as escapes, such as \\n")


def chart_sheets(project: Project, output: Output, extension: str) -> Iterator[Sheet]:
    return (_chart_sheet(chart, output.job) for chart in charts_of(project, output, extension))


def _chart_sheet(chart: Chart, job: Job) -> Sheet:
    check_readable(chart)
    chart = as_basic_chart(chart)
    rows = levelled(list(_ChartRows(chart, job).rows(chart.items)), keep_moments=False)
    return Sheet(chart.name, chart.instances, rows, chart.actors)


class _ChartRows:
    def __init__(self, chart: Chart, job: Job) -> None:
        self._job = job
        self._instances = chart.instances
        self._ordered = {tag for event in chart.events for tag in event.before}
        self._messages = 0

    def rows(self, items: Sequence[Item]) -> Iterator[Row]:
        halves: dict[tuple[Channel, Act], deque[int]] = defaultdict(deque)
        for item in in_reading_order(items, self._job):
            match item:
                case Event():
                    yield self._event(item, halves)
                case Condition():
                    yield Row(Mark.CONDITION, _in_order(item.instances, self._instances), item.name)
                case Coregion():
                    yield Row(Mark.COREGION, (item.instance,))
                    yield from (self._event(event, halves) for event in item.events)
                    yield Row(Mark.COREGION_END, (item.instance,))
                case Fragment():
                    yield from self._fragment(item)

    def _event(self, event: Event, halves: dict[tuple[Channel, Act], deque[int]]) -> Row:
        row = _event_row(event)
        order = [event.tag] if event.tag in self._ordered else []
        order += [f"before {', '.join(event.before)}"] if event.before else []
        if order:
            row = replace(row, text=f"{row.text} [{' '.join(order)}]")
        if not event.is_paired:
            return row
        is_output = event.act is Act.OUT
        if other := halves[channel_of(event), Act.IN if is_output else Act.OUT]:
            message = other.popleft()
        else:
            message = self._messages = self._messages + 1
            halves[channel_of(event), event.act].append(message)
        return replace(row, mark=Mark.SEND if is_output else Mark.ARRIVAL, message=message)

    def _fragment(self, fragment: Fragment) -> Iterator[Row]:
        on, operator = _in_order(fragment.instances, self._instances), fragment.operator
        most = "inf" if fragment.most is None else fragment.most
        bounds = f"<{fragment.least},{most}> " if operator == "loop" else ""
        for number, operand in enumerate(fragment.operands):
            text = operand.guard if number else (bounds + operand.guard).strip()
            yield Row(Mark.OPERAND if number else Mark.BOX, on, text, operator=operator)
            yield from self.rows(operand.items)
        yield Row(Mark.BOX_END, on, operator=operator)


def levelled(rows: Sequence[Row], keep_moments: bool) -> list[Row]:
    """With a send and its arrival on one row, where the order on each instance allows it.

    With `keep_moments`, only if nothing at all happens between them.
    """
    kept: list[Row | None] = []
    sends: dict[int | None, int] = {}
    latest: dict[str, int] = defaultdict(lambda: -1)
    for row in rows:
        sent = sends.get(row.message) if row.mark is Mark.ARRIVAL else None
        send = None if sent is None else kept[sent]
        if sent is not None and send and send.text.startswith(row.text):
            whole = Row(Mark.MESSAGE, row.on, send.text)
            sender, receiver = row.on
            if sent == len(kept) - 1 or (not keep_moments and latest[receiver] < sent):
                kept[sent], latest[receiver] = whole, sent
                continue
            if not keep_moments and latest[sender] == sent:
                kept[sent], row = None, whole
        if row.mark is Mark.SEND:
            sends[row.message] = len(kept)
        latest.update(dict.fromkeys(_touched(row), len(kept)))
        kept.append(row)
    return [row for row in kept if row]


def _touched(row: Row) -> tuple[str, ...]:
    return {Mark.SEND: row.on[:1], Mark.ARRIVAL: row.on[1:]}.get(row.mark, row.on)


def noted(row: Row) -> tuple[tuple[str, ...], str]:
    """Where and what to write, in a notation that has no symbol for this row."""
    if row.mark is Mark.ARRIVAL:
        return row.on[1:], f"receives {row.text} from {row.on[0]}"
    if row.mark is Mark.DEADLOCK or row.mark is Mark.CONDITION:
        return row.on, row.text
    word = {
        Mark.START_TIMER: "start timer",
        Mark.STOP_TIMER: "stop timer",
        Mark.TIMEOUT: "timeout",
        Mark.STOP: "stop",
    }.get(row.mark, "")
    return row.on, f"{word} {row.text}".strip()


def across(on: tuple[str, ...], instances: Sequence[str], text: str) -> str:
    """The text of something drawn from the first of `on` to the last, naming them if need be."""
    has_gaps = abs(instances.index(on[-1]) - instances.index(on[0])) >= len(on)
    return f"{text} ({', '.join(on)})" if has_gaps else text
