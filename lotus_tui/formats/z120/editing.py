"""Adding a message to a chart's text, in the style that the text already has."""

from __future__ import annotations

from itertools import takewhile

from lotus_tui.formats.chart_source import source_of, spliced
from lotus_tui.formats.z120.instances import Instances, SharedEntry
from lotus_tui.formats.z120.names import spelled
from lotus_tui.formats.z120.reader import blocks_of
from lotus_tui.formats.z120.statements import Statement, names_in, statements_of
from lotus_tui.formats.z120.writer import INDENT, event_text
from lotus_tui.model.chart import Event
from lotus_tui.model.errors import InputError
from lotus_tui.model.grammar import end_of, part_of, start_of

Splice = tuple[int, int, str]


def with_events(name: str, text: str, events: list[Event]) -> str:
    """`text`, which must be readable, with each event at the foot of its instance."""
    for event in events:
        text = _Draft(name, text).declaring(event.instance)
    return _Draft(name, text).adding(events)


class _Draft:
    def __init__(self, name: str, text: str) -> None:
        source = source_of(name, text)
        self._text = source.text
        block = next(blocks_of(source, statements_of(source)))
        if block.is_high_level:
            raise InputError(f"{name} is a high-level chart; add the message to a scenario of it")
        self._body, self._foot = block.body, block.foot
        self._by_instance = Instances(source, block.body)
        self._heads = [statement for statement in block.body if statement.kind == "instance"]
        self._events = [statement for statement in block.body if statement.kind == "event"]

    def declaring(self, instance: str) -> str:
        if instance in self._by_instance.instances:
            return self._text
        name = spelled(instance)
        margin = self._margin(self._heads[0]) if self._heads else INDENT
        is_prefixed = not self._heads or bool(self._heads[0].axes)
        head = f"{name}: instance;" if is_prefixed else f"instance {name};"
        if self._is_event_oriented():
            foot = f"{name}: endinstance;"
            added = [(self._after_heads(), head), (self._foot, foot)]
        else:
            added = [(self._foot, head), (self._foot, "endinstance;")]
        splices = [self._above(statement, margin, line) for statement, line in added]
        return spliced(self._text, [*self._all_spelled_out(), *splices])

    def adding(self, events: list[Event]) -> str:
        """Events stay together, above all the closing lines, unless one's instance ends sooner."""
        closing = [self._foot, *takewhile(_is_prefixed_end, reversed(self._body))][-1]
        splices = []
        for event in events:
            end = self._by_instance.ends.get(event.instance, self._foot)
            end = closing if end.start >= closing.start else end
            if end.axes or end is self._foot:
                margin = self._margin(self._heads[0])
                line = f"{spelled(event.instance)}: {event_text(event)}"
            else:
                margin, line = self._margin_of_events(end), event_text(event)
            splices.append(self._above(end, margin, line))
        return spliced(self._text, splices)

    def _is_event_oriented(self) -> bool:
        written = (each for each in self._body if each.kind in ("event", "endinstance"))
        return not self._heads or any(statement.axes for statement in written)

    def _after_heads(self) -> Statement:
        """A new head must not come between an instance and its bare events."""
        last = self._heads[-1].start if self._heads else len(self._text)
        return next((each for each in self._body if each.start > last and each.axes), self._foot)

    def _all_spelled_out(self) -> list[Splice]:
        """`shared all` would take in the new instance, which has no such box or condition."""
        splices: dict[int, Splice] = {}
        for entry in (entry for entries in self._by_instance.entries.values() for entry in entries):
            shared = names_in(part_of(entry.statement.body, "shared"))
            if (
                isinstance(entry, SharedEntry)
                and shared
                and self._by_instance.events.is_keyword(shared[0], "all")
            ):
                start, names = start_of(shared[0]), ", ".join(map(spelled, entry.instances))
                splices[start] = start, end_of(shared[-1]), names
        return list(splices.values())

    def _margin(self, statement: Statement) -> str:
        line = self._text[self._text.rfind("\n", 0, statement.start) + 1 : statement.start]
        return line[: len(line) - len(line.lstrip())]

    def _margin_of_events(self, end: Statement) -> str:
        return min(map(self._margin, self._events), key=len, default=self._margin(end) + INDENT)

    def _above(self, statement: Statement, margin: str, line: str) -> Splice:
        start = self._text.rfind("\n", 0, statement.start) + 1
        if self._text[start : statement.start].strip():
            return statement.start, statement.start, f"{line} "
        return start, start, f"{margin}{line}\n"


def _is_prefixed_end(statement: Statement) -> bool:
    return statement.kind == "endinstance" and bool(statement.axes)
