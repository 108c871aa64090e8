"""XES (IEEE 1849), one trace in memory at a time."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from lxml import etree

from lotus_tui.formats.logs.events import Events, Group
from lotus_tui.formats.logs.options import NO_TIME, Options
from lotus_tui.formats.source import Source
from lotus_tui.model.log import Log

NAME, TIME, STAGE = "concept:name", "time:timestamp", "lifecycle:transition"
_TRACES_A_TICK = 256


def read_xes(source: Source, options: Options) -> Log:
    """Events keep the order of the file, as the standard has it, unless `--time` names a key."""
    activity = options.activity or NAME
    sorts = options.time not in (None, NO_TIME)
    time = options.time if options.time and sorts else TIME
    events, heads = Events(source), []
    groups: list[Group] = []
    for trace in _traces(source):
        start = len(events.actions)
        _add_events(trace, events, activity, time)
        groups.append(list(range(start, len(events.actions))))
        heads.append((_value(trace, options.case or NAME), trace.sourceline))
    if sorts and events.actions and not any(events.times):
        raise source.error(f"no event has a {time!r}; the usual key is {TIME}", events.lines[0])
    kept = events.once_each(groups)
    if sorts:
        kept = events.by_time(kept, options.time_format)
    elif options.time is None:
        _warn_of_disorder(events, kept)
    cases = [events.case(*head, group) for head, group in zip(heads, kept, strict=True)]
    return Log(source.file, cases, "XES")


def _traces(source: Source) -> Iterator[Any]:
    parser: Any = etree.iterparse(
        io.BytesIO(source.text.encode(errors="replace") if source.encoding else source.data),
        tag="{*}trace",
        encoding="utf-8" if source.encoding else None,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_blank_text=True,
        collect_ids=False,
    )
    try:
        for number, (_, trace) in enumerate(parser):
            if number % _TRACES_A_TICK == 0:
                source.job.tick(f"read {number:,} traces")
            yield trace
            trace.clear()
            if (earlier := trace.getprevious()) is not None:
                trace.getparent().remove(earlier)
    except etree.XMLSyntaxError as fault:
        line, column = fault.position
        message = f"this is not well-formed XML: {fault.msg.partition(', line ')[0]}"
        raise source.error(message, line or 1, column or None) from None
    if (root := parser.root.tag.rpartition("}")[2]) != "log":
        raise source.error(f"this is not a log: XES starts with <log>, not <{root}>", 1)


def _add_events(trace: Any, events: Events, activity_key: str, time_key: str) -> None:
    for event in trace.iterchildren("{*}event"):
        action = time = stage = ""
        # A slice makes the children in one call, and lxml takes names as bytes without encoding.
        for attribute in event[:]:
            key = attribute.get(b"key")
            if key == activity_key:
                action = attribute.get(b"value", "").strip()
            elif key == time_key:
                time = attribute.get(b"value", "").strip()
            elif key == STAGE:
                stage = sys.intern(attribute.get(b"value", "").strip())
        if not action:
            raise events.source.error(
                f"this event has no {activity_key!r}; --activity names another key",
                event.sourceline,
            )
        events.actions.append(sys.intern(action))
        events.lines.append(event.sourceline)
        events.times.append(time)
        events.stages.append(stage)


def _value(element: Any, key: str) -> str:
    return next((child.get("value", "") for child in element if child.get("key") == key), "")


def _warn_of_disorder(events: Events, groups: Sequence[Group]) -> None:
    for group in groups:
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
