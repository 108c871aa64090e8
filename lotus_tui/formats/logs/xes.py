"""XES (IEEE 1849). Expat reads it, since it builds no tree and knows every element's line."""

from __future__ import annotations

import codecs
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from xml.parsers import expat

from lotus_tui.formats.logs.events import Events, Group
from lotus_tui.formats.logs.options import NO_TIME, Options
from lotus_tui.formats.pacing import CHARACTERS_AT_ONCE, report
from lotus_tui.model.errors import InputError
from lotus_tui.model.log import Log
from lotus_tui.model.source import Source

NAME, TIME, STAGE = "concept:name", "time:timestamp", "lifecycle:transition"
_IN_LOG, _IN_TRACE, _IN_EVENT = 2, 3, 4
# Expat has no codec for most encodings other than Unicode's.
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]{0,99}encoding\s*=\s*["'](?!(?i:utf-))([\w.-]+)""")


@dataclass
class _Trace:
    line: int
    first_event: int
    name: str = ""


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
    heads = [(trace.name, trace.line) for trace in reader.traces]
    return Log(source.file, events.cases(heads, groups), "XES")


class _Reader:
    def __init__(self, source: Source, case_key: str, activity_key: str, time_key: str) -> None:
        self.traces: list[_Trace] = []
        self._source = source
        self._case_key, self._activity_key, self._time_key = case_key, activity_key, time_key
        self._events = Events(source)
        self._in_trace = False
        self._ended: list[str] = []
        # Notepad saves as UTF-16 without changing what the file declares.
        self._parser = expat.ParserCreate("UTF-16" if b"\0" in source.data[:4] else None)

    def read(self) -> tuple[Events, Sequence[Group]]:
        self._parse()
        events = self._events
        if "" in events.actions:
            raise self._source.error(
                f"this event has no {self._activity_key!r}; --activity names another key",
                events.lines[events.actions.index("")],
            )
        starts = [*(trace.first_event for trace in self.traces), len(events.actions)]
        return events, [range(*ends) for ends in pairwise(starts)]

    def _parse(self) -> None:
        parser = self._parser
        parser.StartElementHandler = self._start_handler()
        parser.EndElementHandler = self._ended.append
        parser.EntityDeclHandler = self._on_entity
        try:
            content = _content(self._source)
            for start in range(0, len(content), CHARACTERS_AT_ONCE):
                report(self._source, start, len(content))
                parser.Parse(content[start : start + CHARACTERS_AT_ONCE])
            parser.Parse(content[:0], True)
        except expat.ExpatError as fault:
            raise self._malformed(expat.ErrorString(fault.code)) from None
        except (LookupError, ValueError):
            raise self._error("its encoding is unknown; name one, as in --encoding utf-8") from None
        finally:
            # The handlers refer to the parser, which would keep every event until a collection.
            parser.StartElementHandler = parser.EntityDeclHandler = None

    def _start_handler(self) -> Callable[[str, dict[str, str]], None]:
        """It runs millions of times, so all that it needs is local, and ends are only counted."""
        parser, ended, events, intern = self._parser, self._ended, self._events, sys.intern
        actions, lines, times, stages = events.actions, events.lines, events.times, events.stages
        activity_key, time_key = self._activity_key, self._time_key
        started, in_event = 0, False

        def on_start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal started, in_event
            started += 1
            depth = started - len(ended)
            if depth < _IN_EVENT:
                in_event = (
                    depth == _IN_TRACE
                    and self._in_trace
                    and (tag == "event" or tag.endswith(":event"))
                )
                if in_event:
                    actions.append("")
                    times.append("")
                    stages.append("")
                    lines.append(parser.CurrentLineNumber)
                else:
                    started = depth
                    ended.clear()
                    self._on_other(depth, tag.rpartition(":")[2], attributes)
            elif in_event and depth == _IN_EVENT:
                key = attributes.get("key")
                if key == activity_key:
                    actions[-1] = intern(attributes.get("value", "").strip())
                elif key == time_key:
                    times[-1] = attributes.get("value", "").strip()
                elif key == STAGE:
                    stages[-1] = intern(attributes.get("value", "").strip())

        return on_start

    def _on_other(self, depth: int, tag: str, attributes: dict[str, str]) -> None:
        if depth == _IN_TRACE:
            if self._in_trace and attributes.get("key") == self._case_key:
                self.traces[-1].name = self.traces[-1].name or attributes.get("value", "")
        elif depth == _IN_LOG:
            self._in_trace = tag == "trace"
            if self._in_trace:
                self.traces.append(_Trace(self._parser.CurrentLineNumber, len(self._events.lines)))
            elif tag == "event":
                self._source.warn("left out the events that are in no <trace>")
        elif tag != "log":
            raise self._error(f"this is not a log: XES starts with <log>, not <{tag}>")

    def _on_entity(self, _name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        """One that names another file is passed over, since no handler fetches it."""
        if value is not None:
            raise self._error("entities are never expanded; remove the DOCTYPE")

    def _malformed(self, cause: str) -> InputError:
        error = self._error(f"this is not well-formed XML: {cause}")
        if "\ufffd" in (error.source_line or ""):
            error.message += "; if it is not UTF-8, name its encoding, as in --encoding cp1252"
        return error

    def _error(self, message: str) -> InputError:
        parser = self._parser
        return self._source.error(message, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)


def _content(source: Source) -> str | bytes:
    if source.encoding:
        return source.text
    declared = _DECLARED_ENCODING.match(source.data)
    if not declared:
        return source.data
    return replace(source, encoding=codecs.lookup(declared[1].decode()).name).text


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
