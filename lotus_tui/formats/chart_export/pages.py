"""Cutting a sheet into pages, since the msc package never breaks a chart itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lotus_tui.formats.chart_export.latex_text import wrapped
from lotus_tui.formats.chart_export.rows import Mark, Row, Sheet
from lotus_tui.model.chart import ENVIRONMENT

_PAGE_LEVELS = 56
_MOST_INSTANCES = 8
_ACROSS = {Mark.BOX, Mark.OPERAND, Mark.BOX_END, Mark.CONDITION, Mark.DEADLOCK}
_ENDS = {Mark.BOX: Mark.BOX_END, Mark.COREGION: Mark.COREGION_END}
_TEXT_BELOW = {Mark.ACTION, Mark.BLOCKED, Mark.CONDITION, Mark.DEADLOCK, Mark.BOX, Mark.OPERAND}


def room(row: Row) -> tuple[int, int]:
    """The levels that a row needs above its own line, and from there down."""
    extra = len(wrapped(row.text)) - 1
    if row.mark in _TEXT_BELOW:
        return 0, 3 + extra
    if row.mark in (Mark.ARRIVAL, Mark.COREGION, Mark.COREGION_END, Mark.BOX_END):
        return 0, 1 if row.mark in (Mark.ARRIVAL, Mark.COREGION) else 2
    return extra, 3 if row.mark is Mark.MESSAGE and row.on[0] == row.on[1] else 2


def pages_of(sheet: Sheet) -> Iterator[Sheet]:
    """Boxes that a cut goes through are closed above it and opened again below."""
    parts = list(_parts(sheet.rows, is_wide=len(sheet.instances) > _MOST_INSTANCES))
    still_open: list[Row] = []
    for number, part in enumerate(parts, 1):
        rows = [replace(row, text="continued") for row in still_open] + _with_halves_cut(part)
        for row in part:
            if row.mark in _ENDS:
                still_open.append(row)
            elif row.mark in _ENDS.values():
                still_open.pop()
        rows += [replace(row, mark=_ENDS[row.mark], text="") for row in reversed(still_open)]
        title = f"{sheet.title} ({number} of {len(parts)})" if len(parts) > 1 else sheet.title
        yield _narrowed(Sheet(title, sheet.instances, rows))


def _parts(rows: Sequence[Row], is_wide: bool) -> Iterator[Sequence[Row]]:
    start = 0
    while (end := _cut(rows, start, is_wide)) < len(rows):
        yield rows[start:end]
        start = end
    yield rows[start:]


def _cut(rows: Sequence[Row], start: int, is_wide: bool) -> int:
    """Where the page from `start` ends: in its lower half, through the fewest messages."""
    levels, in_flight, busy = 0, set[int | None](), set[str]()
    crossings: list[int] = []
    for number in range(start, len(rows)):
        row = rows[number]
        levels += sum(room(row))
        busy.update(() if row.mark in _ACROSS else row.on)
        if crossings and (levels > _PAGE_LEVELS or (is_wide and len(busy) > _MOST_INSTANCES)):
            lower_half = range(len(crossings) - 1, len(crossings) // 2 - 1, -1)
            return start + 1 + min(lower_half, key=crossings.__getitem__)
        if row.mark is Mark.SEND:
            in_flight.add(row.message)
        elif row.mark is Mark.ARRIVAL:
            in_flight.discard(row.message)
        crossings.append(len(in_flight))
    return len(rows)


def _with_halves_cut(rows: Sequence[Row]) -> list[Row]:
    sent = {row.message for row in rows if row.mark is Mark.SEND}
    arrived = {row.message for row in rows if row.mark is Mark.ARRIVAL}

    def shown(row: Row) -> Row:
        if row.mark is Mark.SEND and row.message not in arrived:
            return Row(Mark.LOST, row.on[:1], f"{row.text} to {row.on[1]} (see other page)")
        if row.mark is Mark.ARRIVAL and row.message not in sent:
            return Row(Mark.FOUND, row.on[1:], f"{row.text} from {row.on[0]} (see other page)")
        if row.mark is Mark.IN_TRANSIT:
            return Row(Mark.LOST, row.on[:1], f"{row.text} to {row.on[1]} (in transit)")
        return row

    return list(map(shown, rows))


def _narrowed(page: Sheet) -> Sheet:
    """A wide chart shows on each page only the instances that do something there."""
    if len(page.instances) <= _MOST_INSTANCES:
        return page
    shown = {ENVIRONMENT} | {n for row in page.rows if row.mark not in _ACROSS for n in row.on}
    for row in page.rows:
        if shown.isdisjoint(row.on):
            shown.add(row.on[0])
    instances = tuple(name for name in page.instances if name in shown)
    rows = [replace(row, on=tuple(n for n in row.on if n in shown)) for row in page.rows]
    return Sheet(page.title, instances or page.instances[:_MOST_INSTANCES], rows)
