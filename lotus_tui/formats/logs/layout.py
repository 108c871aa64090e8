"""Telling an event table from lines of traces, and finding the table's header.

A file is a table if a header names its case and activity columns. One that merely looks like a
table is never read either way on a guess.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from lotus_tui.formats.logs import columns, times
from lotus_tui.formats.logs.delimited import (
    SEPARATORS,
    Row,
    Sheet,
    declared_separator,
    likeliest_sheet,
    unguarded,
)
from lotus_tui.formats.logs.options import Options
from lotus_tui.model.source import Source

_ROWS_SAMPLED = 300
_TITLE_ROWS = 20
_ROWS_BELOW_A_HEADER = 3
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_DIGITS = re.compile(r"\d+")
_IDENTIFIER = re.compile(r"\D*\d+|[\da-fA-F-]{8,}")
_TELLING_NAMES = (*columns.CASE, *columns.ACTIVITY, columns.BARE_ID, "timestamp")


@dataclass(frozen=True)
class Table:
    """The start of a file, seen as a table."""

    sheet: Sheet
    header: list[str]
    """The columns' numbers, if the file has no header."""
    line: int
    """Of the header, or of the first row if there is none."""
    body: list[Row]
    has_header: bool = True
    doubt: str = ""
    """Why the file may be a table, when that is not sure."""

    def column(self, at: int) -> list[str]:
        return [cells[at] for _, cells in self.body if at < len(cells) and cells[at]]

    @property
    def usual_case(self) -> int | None:
        found = columns.usual(self.header, columns.CASE)
        if found is not None:
            return found
        # An `id` that never repeats numbers the events, not the cases.
        found = columns.usual(self.header, [columns.BARE_ID])
        values = [] if found is None else self.column(found)
        return found if len(set(values)) < len(values) else None


def find_table(source: Source, options: Options) -> Table | None:
    """None for lines of traces."""
    if options.layout == "traces":
        return None
    asked = options.layout == "table" or options.names_columns
    sheet = likeliest_sheet(source)
    rows = _sample(sheet)
    cells = {unguarded(cell) for _, row in rows for cell in row if cell}
    if not rows or (not asked and cells <= options.known_actions):
        return None
    separators = declared_separator(source) or dict.fromkeys(sheet.separator + SEPARATORS)
    for separator in separators:
        if table := _under_known_header(Sheet(source, separator), options, asked):
            return table
    rows = _without_titles(rows)
    doubt = "" if asked else _table_sign([row for _, row in rows])
    return _under_unknown_header(sheet, rows, doubt) if asked or doubt else None


def _sample(sheet: Sheet) -> list[Row]:
    rows = islice(sheet.first_rows(), _ROWS_SAMPLED)
    return [(line, [cell.strip() for cell in cells]) for line, cells in rows]


def _under_known_header(sheet: Sheet, options: Options, asked: bool) -> Table | None:
    rows = _sample(sheet)
    for at, (line, header) in enumerate(rows[:_TITLE_ROWS]):
        case = _place(header, options.case, (*columns.CASE, columns.BARE_ID))
        activity = _place(header, options.activity, columns.ACTIVITY)
        if case is None or activity is None or case == activity:
            continue
        body = [row for row in rows[at + 1 :] if row[1] != header]
        table = Table(sheet, header, line, body)
        if not asked and _reads_like_a_trace(table, case, rows[:at]):
            return replace(table, doubt=f"it has {header[case]!r} and {header[activity]!r}")
        return table
    return None


def _reads_like_a_trace(table: Table, case: int, above: list[Row]) -> bool:
    """Whether the header's words occur elsewhere too, as actions do and names of columns do not."""
    below = _placed_cells(table.body)
    titles = _placed_cells([row for row in above if _filled(row[1]) >= _filled(table.header)])
    return (
        any(cell == table.header[case] for _, cell in below)
        or not below.isdisjoint(enumerate(table.header))
        or not below.isdisjoint(titles)
    )


def _placed_cells(rows: list[Row]) -> set[tuple[int, str]]:
    return {pair for _, cells in rows for pair in enumerate(cells) if pair[1]}


def _place(header: Sequence[str], given: str | None, usual_names: Sequence[str]) -> int | None:
    if given and not given.isdecimal():
        return columns.named(header, given)
    return columns.usual(header, usual_names)


def _filled(cells: Sequence[str]) -> int:
    """The width of a row without its padding."""
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def _without_titles(rows: list[Row]) -> list[Row]:
    usual_width = Counter(_filled(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    start = next(at for at, (_, cells) in enumerate(rows) if _filled(cells) >= usual_width)
    words_below = {cell for _, cells in rows[start:] for cell in cells if cell}
    are_titles = all(words_below.isdisjoint(cells) for _, cells in rows[:start])
    return rows[start:] if start < _TITLE_ROWS and are_titles else rows


def _table_sign(rows: list[list[str]]) -> str:
    """What makes these rows look like a table rather than traces, if anything."""
    first, *body = rows
    if 2 * sum(any(map(times.looks_like_time, row)) for row in rows) >= len(rows):
        return "its rows hold times"
    if body and _start_with_numbers(rows):
        return "its rows start with numbers"
    if not body or any(_filled(row) > len(first) for row in body):
        return ""
    below = [cell for row in body for cell in row if cell]
    stands_apart = set(below).isdisjoint(first)
    if stands_apart and (name := columns.usual(first, _TELLING_NAMES)) is not None:
        return f"it has a column {first[name]!r}"
    if len(first) < 2 or any(_filled(row) < 2 for row in body):
        return ""
    if stands_apart and len(body) >= _ROWS_BELOW_A_HEADER and len(set(below)) < len(below):
        return "its first row looks like a header"
    if any(len(row) != len(first) for row in body):
        return ""
    if (at := _identifier_column(body if stands_apart else rows)) is not None:
        return f"column {at + 1} looks like the numbers of cases"
    return ""


def _start_with_numbers(rows: list[list[str]]) -> bool:
    """Each with a number and then a word; the first may be a header."""
    return all(
        len(row) > 1 and _NUMBER.fullmatch(row[0]) and not _NUMBER.fullmatch(row[1])
        for row in rows[1:]
    )


def _identifier_column(rows: list[list[str]]) -> int | None:
    """A column of identifiers that occur in no other, beside one of words."""
    values = [set(column) - {""} for column in zip(*rows, strict=True)]
    numbered = [at for at, own in enumerate(values) if all(map(_IDENTIFIER.fullmatch, own))]
    if len(numbered) == len(values):
        numbered = [at for at in numbered if all(map(_NUMBER.fullmatch, values[at]))]
    for at in numbered if len(numbered) < len(values) else ():
        own, others = values[at], values[:at] + values[at + 1 :]
        like_cases = all(map(_NUMBER.fullmatch, own)) or (at == 0 and 1 < len(own) < len(rows))
        if own and like_cases and all(map(own.isdisjoint, others)):
            return at
    return None


def _under_unknown_header(sheet: Sheet, rows: list[Row], doubt: str) -> Table:
    (line, first), *body = rows
    # Digits are set aside, so that `c1` above `c2` counts as a value.
    shapes = {(at, _DIGITS.sub("0", cell)) for at, cell in _placed_cells(body)}
    recurs = not shapes.isdisjoint(enumerate(_DIGITS.sub("0", cell) for cell in first))
    if recurs or any(_NUMBER.fullmatch(cell) or times.looks_like_time(cell) for cell in first):
        width = max(len(cells) for _, cells in rows)
        return Table(sheet, [str(at + 1) for at in range(width)], line, rows, False, doubt)
    return Table(sheet, first, line, body, True, doubt)
