"""A chart as symbols: its halves paired, and its boxes and coregions opened and closed."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import count

from lotus_tui.drawing.msc.scheduling import Node, in_drawing_order, instances_of, nodes_of
from lotus_tui.drawing.msc.symbols import Script, Shape, Symbol, number_axes
from lotus_tui.drawing.msc.terms import items_along_axes, items_in_order
from lotus_tui.model.chart import Act, Chart, Condition, Event, Fragment, Item

_Channel = tuple[str, str, str, str]


def script_of_chart(chart: Chart, ascii_only: bool) -> Script:
    axes = number_axes(chart.instances, chart.events)
    for name in (name for item in chart.items for name in instances_of(item)):
        axes.setdefault(name, len(axes) + 1)
    script = Script(axes, ascii_only)
    items = chart.items if chart.term is None else items_along_axes(chart.term)
    if items is None:
        assert chart.term is not None
        items, script.timed = items_in_order(chart.term, tuple(axes)), True
    script.symbols += _Writer(chart, script).operand(items)
    if chart.term is not None and not script.timed and any(isinstance(i, Fragment) for i in items):
        # Stubs in a box point right. When all do, each instance has a column of its own.
        script.symbols = [symbol._replace(side=1, may_turn=False) for symbol in script.symbols]
    return script


def _channel(event: Event) -> _Channel:
    return event.sender, event.receiver, event.name, event.id


class _Writer:
    def __init__(self, chart: Chart, script: Script) -> None:
        self._script = script
        self._is_term = chart.term is not None
        self._halves = Counter((_channel(e), e.act) for e in chart.events if e.is_paired)
        self._tagged = {event.tag: event for event in chart.events if event.tag}
        self._ambiguous: set[_Channel] = set()
        self._flights: dict[Node, int] = {}
        self._flight_numbers = count()

    def operand(self, items: Sequence[Item]) -> Iterator[Symbol]:
        nodes = nodes_of(items)
        self._pair(nodes)
        for chosen in _as_written(nodes) if self._script.timed else in_drawing_order(nodes):
            yield from self._coregion_starts(chosen)
            yield from self._steps(chosen)
            yield from self._orderings_and_ends(chosen)

    def _pair(self, nodes: list[Node]) -> None:
        halves: dict[tuple[_Channel, Act], deque[Node]] = defaultdict(deque)
        for node in nodes:
            if isinstance(node.item, Event) and node.item.is_paired:
                halves[_channel(node.item), node.item.act].append(node)
        for channel in {channel for channel, _ in halves}:
            outputs, inputs = halves[channel, Act.OUT], halves[channel, Act.IN]
            if self._is_ambiguous(channel, len(outputs), len(inputs)):
                self._ambiguous.add(channel)
                if not self._script.timed:
                    continue
            for arrival in inputs:
                if outputs and not (self._script.timed and arrival.position < outputs[0].position):
                    departure = outputs.popleft()
                    departure.other_half, arrival.other_half = arrival, departure

    def _is_ambiguous(self, channel: _Channel, outputs: int, inputs: int) -> bool:
        """In a term, an input may take the message of an output in any other operand."""
        everywhere = self._halves[channel, Act.OUT], self._halves[channel, Act.IN]
        return self._is_term and all(everywhere) and (outputs, inputs) != everywhere

    def _steps(self, chosen: tuple[Node, ...]) -> Iterator[Symbol]:
        item = chosen[0].item
        if isinstance(item, Fragment):
            yield from self._box(item, self._axes(chosen[0]))
        elif isinstance(item, Condition):
            yield Symbol(Shape.CONDITION, self._axes(chosen[0]), self._script.shown(item.name))
        elif chosen[0].other_half is None:
            unmatched = item.is_paired and _channel(item) not in self._ambiguous
            yield self._script.alone(item, unmatched)
        elif len(chosen) == 2 and item.sender != item.receiver:
            yield self._script.message(Shape.ARROW, *map(_event, chosen))
        else:
            yield from map(self._half, chosen)

    def _half(self, node: Node) -> Symbol:
        assert node.other_half is not None
        output, arrival = (node, node.other_half)[:: 1 if node.does(Act.OUT) else -1]
        message = self._flights.setdefault(output, next(self._flight_numbers))
        kind = Shape.SEND if node is output else Shape.RECEIVE
        symbol = self._script.message(kind, _event(output), _event(arrival), message=message)
        return symbol._replace(lines=(_event(node).line,))

    def _box(self, fragment: Fragment, axes: tuple[int, ...]) -> Iterator[Symbol]:
        guards = [self._guard(operand.guard) for operand in fragment.operands]
        title = " ".join(filter(None, [fragment.operator, _bounds(fragment), *guards[:1]]))
        yield Symbol(Shape.OPEN_BOX, axes, title, lines=(fragment.line,))
        for index, operand in enumerate(fragment.operands):
            if index:
                yield Symbol(Shape.DIVIDE_BOX, axes, guards[index])
            yield from self.operand(operand.items)
        yield Symbol(Shape.CLOSE_BOX, axes)

    def _guard(self, guard: str) -> str:
        return f"[{self._script.shown(guard)}]" if guard else ""

    def _axes(self, node: Node) -> tuple[int, ...]:
        return tuple(sorted(self._script.axes[name] for name in node.instances))

    def _own_axis(self, node: Node) -> tuple[int]:
        return (self._script.axes[node.instances[0]],)

    def _coregion_starts(self, chosen: tuple[Node, ...]) -> Iterator[Symbol]:
        for node in _one_of_each_region(chosen):
            if node.region and not any(member.drawn for member in node.region):
                yield Symbol(Shape.BEGIN_COREGION, self._own_axis(node))

    def _orderings_and_ends(self, chosen: tuple[Node, ...]) -> Iterator[Symbol]:
        for node in _one_of_each_region(chosen):
            if all(member.drawn or member in chosen for member in node.region):
                for member in node.region or [node]:
                    yield from self._orderings(member)
                if node.region:
                    yield Symbol(Shape.END_COREGION, self._own_axis(node))

    def _orderings(self, node: Node) -> Iterator[Symbol]:
        if isinstance(event := node.item, Event):
            for tag in event.before:
                later = self._tagged.get(tag)
                called = _called(later, event.instance) if later else tag
                text = self._script.shown(f"{_called(event, event.instance)} before {called}")
                yield Symbol(Shape.MARK, self._own_axis(node), text)


def _event(node: Node) -> Event:
    assert isinstance(node.item, Event)
    return node.item


def _one_of_each_region(chosen: tuple[Node, ...]) -> tuple[Node, ...]:
    """Both halves of a message to oneself can be in one coregion."""
    return chosen[:1] if chosen[0].region is chosen[-1].region else chosen


def _as_written(nodes: list[Node]) -> Iterator[tuple[Node, ...]]:
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if not node.drawn:
            chosen = (node, following) if following and node.other_half is following else (node,)
            yield chosen
            for each in chosen:
                each.drawn = True


def _bounds(fragment: Fragment) -> str:
    if fragment.operator != "loop":
        return ""
    if fragment.least == fragment.most:
        return f"<{fragment.least}>"
    return f"<{fragment.least},{'inf' if fragment.most is None else fragment.most}>"


def _called(event: Event, seen_from: str) -> str:
    name = f"{event.name},{event.id}" if event.id else event.name
    words = name if event.act is Act.ACTION else f"{event.act.value} {name}".rstrip()
    return words if event.instance == seen_from else f"{words} on {event.instance}"
