"""Event tables: a row for each event, with its case, its activity and perhaps its time."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, count, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lotus_tui.formats.logs import columns, times
from lotus_tui.formats.logs.delimited import Batch, unguarded
from lotus_tui.formats.logs.events import Events, Group
from lotus_tui.formats.logs.layout import Table
from lotus_tui.formats.logs.options import NO_TIME, Options
from lotus_tui.model.errors import InputError, listing, suggestion
from lotus_tui.model.log import Log


class _Roles(NamedTuple):
    case: int
    activity: int
    time: tuple[int, ...]
    """No column, one, or a date and a time of day."""
    stage: int | None


def read_table(table: Table, options: Options) -> Log:
    roles = _roles(table, options)
    events, by_case = _events(table, roles)
    groups = events.by_time(events.once_each(list(by_case.values())), options.time_format)
    heads = [(name, events.lines[rows[0]]) for name, rows in by_case.items()]
    cases = events.cases(heads, groups)
    case, activity = table.header[roles.case], table.header[roles.activity]
    if 1 < len(cases) == len(events.actions):
        events.source.warn(f"no two rows have the same {case!r}; --case picks another column")
    time = " and ".join(repr(table.header[at]) for at in roles.time)
    order = f"time {time}" if time else "in the order of the file"
    return Log(events.source.file, cases, f"case {case!r}, activity {activity!r}, {order}")


def _roles(table: Table, options: Options) -> _Roles:
    header = table.header
    case = _required(table, "case", options.case, table.usual_case)
    activity = _required(
        table, "activity", options.activity, columns.usual(header, columns.ACTIVITY)
    )
    if case == activity:
        raise _error(table, f"{header[case]!r} cannot be both the case and the activity")
    time = _time_columns(table, options.time, {case, activity})
    return _Roles(case, activity, time, columns.usual(header, columns.LIFECYCLE))


def _required(table: Table, role: str, given: str | None, usual: int | None) -> int:
    if given:
        return _given(table, given)
    if usual is None:
        raise _error(
            table,
            f"which column is the {role}? Give --{role} one of {listing(table.header, 20)}; "
            "or --layout traces if each line is a trace",
        )
    return usual


def _given(table: Table, name: str) -> int:
    for find in (columns.named, columns.numbered):
        if (found := find(table.header, name)) is not None:
            return found
    raise _error(table, f"there is no column {name!r}; {suggestion(name, table.header)}")


def _time_columns(table: Table, given: str | None, taken: set[int]) -> tuple[int, ...]:
    if given == NO_TIME:
        return ()
    chosen = _given(table, given) if given else columns.usual_time(table.header)
    firsts = {
        at: values[0]
        for at in range(len(table.header))
        if at not in taken and (values := table.column(at))
    }
    timed = [at for at, value in firsts.items() if times.looks_like_time(value)]
    if not given and chosen not in timed:
        chosen = _guessed_time(table, None if chosen in taken else chosen, timed)
    if chosen is None:
        return ()
    return _with_other_half(table, chosen, {at: firsts[at] for at in timed})


def _guessed_time(table: Table, by_name: int | None, timed: list[int]) -> int | None:
    """When no column has both the name and the look of a time."""
    if by_name is None:
        dated = [at for at in timed if not times.is_clock(table.column(at)[0])] or timed
        if len(dated) < 2:
            return dated[0] if dated else None
    else:
        # `time` beside a column of dates may be a duration, and `data` is a date or anything.
        name = columns.plain(table.header[by_name])
        if "timestamp" in name or not (timed or name == "data"):
            return by_name
    names = listing(name for at, name in enumerate(table.header) if at == by_name or at in timed)
    raise _error(table, f"which column is the time? Give --time one of {names}, or none")


def _with_other_half(table: Table, chosen: int, firsts: dict[int, str]) -> tuple[int, ...]:
    """A date and a time of day in columns of their own belong together."""
    dates = [at for at in firsts if all(map(times.is_date, table.column(at)))]
    clocks = [at for at, value in firsts.items() if times.is_clock(value)]
    if chosen in clocks and dates:
        return min(dates, key=lambda at: (abs(at - chosen), at)), chosen
    if chosen in dates and clocks:
        return chosen, min(clocks, key=lambda at: (abs(at - chosen), -at))
    return (chosen,)


def _events(table: Table, roles: _Roles) -> tuple[Events, dict[str, Group]]:
    events = Events(table.sheet.source)
    numbers: dict[str, int] = defaultdict(count().__next__)
    cases: list[int] = []
    action_of = cache(lambda cell: unguarded(cell.strip()))
    for lines, rows in _body(table, roles):
        names = list(_column(rows, roles.case))
        actions = list(map(action_of, map(itemgetter(roles.activity), rows)))
        if not (all(names) and all(actions)):
            raise _unfilled(table, roles, zip(lines, names, actions, strict=True))
        cases += map(numbers.__getitem__, names)
        events.actions += actions
        events.lines += lines
        events.times += _times(rows, roles.time)
        if roles.stage is not None:
            events.stages += map(action_of, map(itemgetter(roles.stage), rows))
    return events, dict(zip(numbers, _grouped(table, cases), strict=True))


def _grouped(table: Table, cases: list[int]) -> Iterator[Group]:
    """Made all at once, a case's numbers lie together in memory, which speeds every later pass."""
    numbers = np.array(cases, np.int32)
    events = np.argsort(numbers, kind="stable").tolist()
    ends = table.sheet.source.each([0, *np.bincount(numbers).cumsum().tolist()], "grouping")
    return (events[start:stop] for start, stop in pairwise(ends))


def _column(rows: list[list[str]], at: int) -> Iterator[str]:
    return map(str.strip, map(itemgetter(at), rows))


def _times(rows: list[list[str]], places: tuple[int, ...]) -> Iterator[str]:
    if len(places) == 2:
        return map(str.strip, map(" ".join, map(itemgetter(*places), rows)))
    return _column(rows, places[0]) if places else iter(())


def _unfilled(table: Table, roles: _Roles, rows: Iterator[tuple[int, str, str]]) -> InputError:
    line, name, _ = next(row for row in rows if not all(row))
    missing = table.header[roles.activity if name else roles.case]
    return table.sheet.source.error(f"this row has no {missing!r}; fill it in or remove it", line)


def _body(table: Table, roles: _Roles) -> Iterator[Batch]:
    """Rows as wide as the header, without the header, which joined files repeat."""
    case, activity = table.header[roles.case], table.header[roles.activity]
    for lines, rows in table.sheet.batches():
        if titles := bisect_left(lines, table.line):
            lines, rows = lines[titles:], rows[titles:]
        if set(map(len, rows)) != {len(table.header)}:
            _pad(table, lines, rows)
        if table.has_header and case in _column(rows, roles.case):
            pairs = zip(_column(rows, roles.case), _column(rows, roles.activity), strict=True)
            kept = [pair != (case, activity) for pair in pairs]
            lines, rows = list(compress(lines, kept)), list(compress(rows, kept))
        yield lines, rows


def _pad(table: Table, lines: Sequence[int], rows: list[list[str]]) -> None:
    width = len(table.header)
    for line, cells in zip(lines, rows, strict=True):
        if any(cells[width:]):
            raise table.sheet.source.error(
                f"this row has more cells than the table's {width} columns; put quotes round "
                f"a cell that holds {table.sheet.separator!r}, or add --layout traces if each "
                "line is a trace",
                line,
            )
        cells += [""] * (width - len(cells))


def _error(table: Table, message: str) -> InputError:
    return table.sheet.source.error(message, table.line)
