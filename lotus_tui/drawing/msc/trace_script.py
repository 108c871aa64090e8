"""A trace as symbols: one moment after another, then how it ends."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from lotus_tui.drawing.msc.symbols import Script, Shape, Symbol, number_axes
from lotus_tui.model.chart import Act, Event, Moment, Trace


def script_of_trace(trace: Trace, ascii_only: bool) -> Script:
    events = [event for moment in trace.moments for event in moment.events]
    script = Script(number_axes(trace.instances, [*events, *trace.blocked]), ascii_only, timed=True)
    in_transit = trace.in_transit
    waiting = set(in_transit)
    for index, moment in enumerate(trace.moments):
        for symbol in _steps(script, moment, index):
            _append(script.symbols, symbol._replace(moments=(index,), warns=index in waiting))
    if trace.is_implied:
        _mark_unspecified(script, trace.moments[-1].events[0])
    if trace.deadlocks:
        script.captions.append(("Deadlock", "bad"))
    _tell_blocked(script, trace.blocked)
    _tell_in_transit(script, [trace.moments[index].events[0] for index in in_transit])
    return script


def _steps(script: Script, moment: Moment, index: int) -> Iterator[Symbol]:
    events = moment.events
    if len(events) > 1 and all(event.act is Act.ACTION for event in events):
        axes = sorted({script.axes[event.instance] for event in events})
        symbol = script.alone(events[0])
        yield symbol._replace(kind=Shape.BAR, axes=tuple(axes)) if len(axes) > 1 else symbol
        return
    sent_at = index if len(events) > 1 else moment.sent_at
    for event in sorted(events, key=lambda event: event.act is Act.IN):
        if event.is_paired and event.act is Act.OUT:
            yield script.message(Shape.SEND, event, message=index)
        elif event.is_paired and sent_at is not None:
            yield script.message(Shape.RECEIVE, event, message=sent_at)
        else:
            yield script.alone(event, unmatched=event.is_paired)


def _append(symbols: list[Symbol], symbol: Symbol) -> None:
    """An input that directly follows its output shares its row."""
    if symbol.kind is Shape.RECEIVE and symbols and symbol.axes[0] != symbol.axes[1]:
        last = symbols[-1]
        if last.kind is Shape.SEND and last.message == symbol.message:
            lines, moments = last.lines + symbol.lines, last.moments + symbol.moments
            symbols[-1] = last._replace(kind=Shape.ARROW, lines=lines, moments=moments)
            return
    symbols.append(symbol)


def _mark_unspecified(script: Script, event: Event) -> None:
    """The last symbol gets a sign. A message's text is written once, so both its halves do."""
    sign, last = "(!)" if script.ascii_only else "✗", script.symbols[-1]
    for index, symbol in enumerate(script.symbols):
        is_its_output = (last.kind, symbol.kind, symbol.message) == (
            Shape.RECEIVE,
            Shape.SEND,
            last.message,
        )
        if symbol is last or is_its_output:
            script.symbols[index] = symbol._replace(text=f"{sign} {symbol.text}", warns=True)
    verb = {Act.OUT: "send", Act.IN: "receive"}.get(event.act, "do")
    deed = f"{script.shown(event.instance)} {verb} {script.label(event) or event.act.value}"
    script.captions.append(
        (f"{sign} Unspecified: no path through the chart has {deed} here", "bad")
    )


def _tell_blocked(script: Script, blocked: tuple[Event, ...]) -> None:
    wishes: dict[str, dict[str, None]] = defaultdict(dict)
    for event in blocked:
        wishes[event.instance].setdefault(_wish(script, event))
    for instance, axis in script.axes.items():
        if instance in wishes:
            script.blocked.add(axis)
            sentence = f"{script.shown(instance)} waits {' or '.join(wishes[instance])}"
            script.captions.append((sentence, "bad"))


def _wish(script: Script, event: Event) -> str:
    if event.act is Act.IN:
        return f"for {script.label(event)} from {script.shown(event.sender)}"
    if event.act is Act.OUT:
        return f"to send {script.label(event)} to {script.shown(event.receiver)}"
    verb = {
        Act.ACTION: "to do",
        Act.START_TIMER: "to start",
        Act.STOP_TIMER: "to stop",
        Act.TIMEOUT: "for timeout",
        Act.CREATE: "to create",
        Act.STOP: "to stop",
    }[event.act]
    return f"{verb} {script.label(event)}".rstrip()


def _tell_in_transit(script: Script, outputs: list[Event]) -> None:
    copies = Counter(
        f"{script.label(event)} from {script.shown(event.sender)} to {script.shown(event.receiver)}"
        for event in outputs
    )
    for message, count in copies.items():
        times = f" ({count:,} times)" if count > 1 else ""
        script.captions.append((f"In transit: {message}{times}", "warning"))
