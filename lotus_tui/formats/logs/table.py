"""Event tables: a row for each event, with its case, its activity and perhaps its time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile
from typing import NamedTuple

from lotus_tui.formats.logs import columns, times
from lotus_tui.formats.logs.delimited import Row, unguarded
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
    cases = [
        events.case(name, events.lines[rows[0]], group)
        for (name, rows), group in zip(by_case.items(), groups, strict=True)
    ]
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
    by_case: dict[str, Group] = defaultdict(list)
    action_of = cache(lambda cell: unguarded(cell.strip()))
    case, activity, time, stage = roles
    for event, (line, cells) in enumerate(_body(table, roles)):
        name, action = cells[case].strip(), action_of(cells[activity])
        if not name or not action:
            missing = table.header[activity if name else case]
            raise events.source.error(f"this row has no {missing!r}; fill it in or remove it", line)
        by_case[name].append(event)
        events.actions.append(action)
        events.lines.append(line)
        if time:
            text = cells[time[0]] if len(time) == 1 else f"{cells[time[0]]} {cells[time[1]]}"
            events.times.append(text.strip())
        if stage is not None:
            events.stages.append(action_of(cells[stage]))
    return events, by_case


def _body(table: Table, roles: _Roles) -> Iterator[Row]:
    """Rows as wide as the header, which joined files repeat."""
    width = len(table.header)
    case, activity = table.header[roles.case], table.header[roles.activity]
    for line, cells in dropwhile(lambda row: row[0] < table.line, table.sheet.rows()):
        if len(cells) != width:
            if any(cells[width:]):
                raise table.sheet.source.error(
                    f"this row has more cells than the table's {width} columns; put quotes round "
                    f"a cell that holds {table.sheet.separator!r}, or add --layout traces if each "
                    "line is a trace",
                    line,
                )
            cells += [""] * (width - len(cells))
        is_header = cells[roles.case].strip() == case and cells[roles.activity].strip() == activity
        if not (is_header and table.has_header):
            yield line, cells


def _error(table: Table, message: str) -> InputError:
    return table.sheet.source.error(message, table.line)
