"""XES event logs (IEEE 1849): a `<log>` of `<trace>`s of `<event>`s, each with keyed values."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from lotus_tui.formats.logs.events import Events, Group
from lotus_tui.formats.logs.options import NO_TIME, Options
from lotus_tui.formats.xml_document import (
    NO_ENTITIES,
    Address,
    Document,
    Element,
    drop_previous,
    local_name,
)
from lotus_tui.model.errors import listing
from lotus_tui.model.log import Log
from lotus_tui.model.source import Source

NAME, TIME, STAGE = "concept:name", "time:timestamp", "lifecycle:transition"


def read_xes(source: Source, options: Options) -> Log:
    """Events keep the order of the file, as the standard has it, unless `--time` names a key."""
    sorts = options.time not in (None, NO_TIME)
    time = options.time if options.time and sorts else TIME
    reader = _Reader(source, options.case or NAME, options.activity or NAME, time)
    events, groups = reader.read()
    if sorts and events.actions and not any(events.times):
        raise source.error(f"no event has a {time!r}; the usual key is {TIME}", events.lines[0])
    groups = events.once_each(groups)
    if sorts:
        groups = events.by_time(groups, options.time_format)
    elif options.time is None:
        _warn_of_disorder(events, groups)
    return Log(source.file, events.cases(reader.heads, groups), "XES")


class _Reader:
    """An element is read when the next one begins, since only then is it known to be whole."""

    def __init__(self, source: Source, case_key: str, activity_key: str, time_key: str) -> None:
        self.heads: list[tuple[str, int]] = []
        """The name and the line of each trace."""
        self._source = source
        self._case_key, self._activity_key, self._time_key = case_key, activity_key, time_key
        self._events = Events(source)
        self._starts: list[int] = []
        self._classifiers: dict[str, list[str]] = {}

    def read(self) -> tuple[Events, Sequence[Group]]:
        """All the events, and the numbers of those of each trace."""
        self._parse(_document(self._source))
        events = self._events
        if "" in events.actions:
            raise self._source.error(
                f"this event has no {self._activity_key!r}; --activity names another key"
                + (f", or a classifier: {listing(self._classifiers)}" if self._classifiers else ""),
                events.lines[events.actions.index("")],
            )
        return events, [range(*ends) for ends in pairwise([*self._starts, len(events.actions)])]

    def _parse(self, document: Document) -> None:
        trace = event = None
        for element, line, _ in document.parse_with_lines("trace", "event"):
            parent = element.getparent()
            if parent is trace and local_name(element.tag) == "event":
                self._add_event(event)
                event = element
                self._events.lines.append(line)
            elif parent is not None and parent.getparent() is None:
                if local_name(element.tag) == "event":
                    self._source.warn("left out the events that are in no <trace>")
                    continue
                self._add_event(event)
                self._name_trace(trace)
                if trace is None:
                    self._classifiers = _classifiers(parent)
                trace, event = element, None
                drop_previous(trace)
                self.heads.append(("", line))
                self._starts.append(len(self._events.lines))
        self._add_event(event)
        self._name_trace(trace)

    def _add_event(self, event: Element | None) -> None:
        if event is not None:
            found = {child.get("key"): child.get("value", "") for child in event}
            keys = [self._activity_key]
            if self._activity_key not in found:
                keys = self._classifiers.get(self._activity_key, keys)
            parts = [found.get(key, "").strip() for key in keys]
            self._events.actions.append(sys.intern("+".join(parts) if any(parts) else ""))
            self._events.times.append(found.get(self._time_key, "").strip())
            # Where the stage is part of the action, every stage counts.
            stage = "" if len(keys) > 1 and STAGE in keys else found.get(STAGE, "").strip()
            self._events.stages.append(sys.intern(stage))
            event.getparent().remove(event)  # type: ignore[union-attr]

    def _name_trace(self, trace: Element | None) -> None:
        if trace is not None:
            names = (child.get("value") for child in trace if child.get("key") == self._case_key)
            self.heads[-1] = next(filter(None, names), ""), self.heads[-1][1]


def _classifiers(log: Element) -> dict[str, list[str]]:
    """The keys of each. Blanks separate them, except in quotes or in a key that is declared."""
    declared = (each.get("key", "") for own in log.iterchildren("{*}global") for each in own)
    spaced = "".join(f"{re.escape(key)}(?!\\S)|" for key in sorted(declared, reverse=True) if key)
    key = re.compile(f"{spaced}'[^']*'|\\S+")
    return {
        each.get("name", ""): [found.strip("'") for found in key.findall(each.get("keys", ""))]
        for each in log.iterchildren("{*}classifier")
    }


def _document(source: Source) -> Document:
    """Refuses another root, and entities. One that names another file is passed over."""
    document = Document(source, "XES", "log")
    for name, text in document.entities().items():
        if text is not None:
            raise document.doctype_error(NO_ENTITIES)
        document.data = document.data.replace(f"&{name};".encode(), b"")
    head = document.head
    if head is not None and (tag := local_name(head.tag)) != "log":
        message = f"this is not a log: XES starts with <log>, not <{tag}>"
        raise document.error(message, Address.of(head))
    return document


def _warn_of_disorder(events: Events, groups: Sequence[Group]) -> None:
    for group in events.source.each(groups, "checking the times of"):
        texts = list(filter(None, map(events.times.__getitem__, group)))
        # Sorting the texts is a cheap first test; only a suspect's times are worked out.
        if texts != sorted(texts) and _goes_back(texts):
            events.source.warn(
                f"the events of this trace are not in order of time; --time {TIME} sorts them",
                events.lines[group[0]],
            )
            return


def _goes_back(texts: list[str]) -> bool:
    try:
        moments = list(map(datetime.fromisoformat, texts))
        return moments != sorted(moments)
    except (ValueError, TypeError):
        # Times are not needed here, so odd ones are no fault.
        return False
