"""From a chart or trace to its picture: script, lanes, slots, spacing, paint."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from rich.cells import cell_len

from lotus_tui.drawing.hmsc import draw_flow
from lotus_tui.drawing.msc import spacing
from lotus_tui.drawing.msc.chart_script import script_of_chart
from lotus_tui.drawing.msc.labels import LabelSlots
from lotus_tui.drawing.msc.lanes import with_lanes
from lotus_tui.drawing.msc.painting import Painter
from lotus_tui.drawing.msc.picture import ChartPicture, Line, end_of
from lotus_tui.drawing.msc.spacing import Spacer, Wrapping
from lotus_tui.drawing.msc.symbols import Script
from lotus_tui.drawing.msc.text import wrapped, wrapped_width
from lotus_tui.drawing.msc.trace_script import script_of_trace
from lotus_tui.model.chart import Chart, Trace

_MOST_LANES = 8
"""Beside one axis. The bound keeps a picture's size linear in the length of its trace."""
_FEW_INSTANCES = 6
"""So many are made to fit at almost any cost. More would rather scroll."""
_LEAST_CAPTION_WIDTH = 24


def draw_chart(chart: Chart, width: int, ascii_only: bool = False) -> ChartPicture:
    """The chart as written. It is wider than `width` only if it would be unreadable otherwise."""
    if chart.flow:
        graph = draw_flow(chart.flow, width, ascii_only=ascii_only)
        rows: list[Line] = [[(0, line, "line")] for line in graph.lines(ascii_only)]
        return ChartPicture(graph.width, [], rows, {}, {})
    return _draw(script_of_chart(chart, ascii_only), width)


def draw_trace(trace: Trace, width: int, ascii_only: bool = False) -> ChartPicture:
    """One moment after another, from the top."""
    return _draw(script_of_trace(trace, ascii_only), width)


def _draw(script: Script, width: int) -> ChartPicture:
    captions = _caption_rows(script, max(width, _LEAST_CAPTION_WIDTH))
    if not script.axes:
        return ChartPicture(max(map(end_of, captions), default=0), [], captions, {}, {})
    names = [script.shown(name) for name in script.axes]
    label_slots, spacer, wrapping = _plan(script, names, width)
    xs = spacer.positions(wrapping, width)
    painter = Painter(script, label_slots, xs)
    rows = painter.paint().rows(script.ascii_only)
    header = header_rows(names, [wrapping.room_for(name) for name in names], xs)
    header, rows = _flush_left(header, rows)
    rows += captions
    extent = max(map(end_of, (*header, *rows)))
    return ChartPicture(extent, header, rows, painter.moment_rows, painter.line_rows)


def _plan(script: Script, names: Sequence[str], width: int) -> tuple[LabelSlots, Spacer, Wrapping]:
    @cache
    def measured(pitch: int, lanes: int) -> tuple[LabelSlots, Spacer]:
        label_slots = LabelSlots(
            with_lanes(script.symbols, pitch, lanes), len(names), pitch, script.timed
        )
        return label_slots, Spacer(names, label_slots)

    attempts = [
        (2, _MOST_LANES, spacing.ROOMY),
        (1, _MOST_LANES, spacing.ROOMY + spacing.WRAPPED + spacing.BROKEN),
    ]
    if len(names) <= _FEW_INSTANCES:
        attempts.append((1, _MOST_LANES, spacing.CRAMPED))
        attempts += [(1, lanes, spacing.BROKEN + spacing.CRAMPED) for lanes in (3, 1, 0)]
    for pitch, lanes, wrappings in attempts:
        label_slots, spacer = measured(pitch, lanes)
        if wrapping := spacer.first_fitting(wrappings, width):
            return label_slots, spacer, wrapping
    return *measured(1, _MOST_LANES), spacing.SCROLLING


def _flush_left(*parts: list[Line]) -> list[list[Line]]:
    """Without whatever part of the left margin the text did not use after all."""
    unused = min(row[0][0] for rows in parts for row in rows if row)
    if not unused:
        return list(parts)
    return [[[(x - unused, text, role) for x, text, role in row] for row in rows] for rows in parts]


def _caption_rows(script: Script, width: int) -> list[Line]:
    rows: list[Line] = []
    for text, role in script.captions:
        lines = wrapped(text.strip(), width)
        if len(lines) > 1:
            lines = wrapped(text, width - 2)
        rows += [[(2 if index else 0, line, role)] for index, line in enumerate(lines)]
    return rows


def header_rows(names: Sequence[str], rooms: Sequence[int], xs: Sequence[int]) -> list[Line]:
    """Each name has at least its room, and more if its neighbours leave any."""
    widths = [0, *map(wrapped_width, names, rooms), 0]
    columns = []
    for axis, name in enumerate(names, 1):
        before = xs[axis] - xs[axis - 1] - 1 - (widths[axis - 1] // 2 + 2) * (axis > 1)
        after = xs[axis + 1] - xs[axis] - 1 - (widths[axis + 1] + 3) // 2 * (axis < len(names))
        room = max(min(2 * before + 2, 2 * after + 1), widths[axis])
        widths[axis] = wrapped_width(name, room)
        columns.append(wrapped(name, room))
    rows: list[Line] = [[] for _ in range(max(map(len, columns)))]
    for x, lines in zip(xs[1:], columns, strict=False):
        for row, line in zip(rows[-len(lines) :], lines, strict=True):
            if line:
                row.append((x - (cell_len(line) - 1) // 2, line, "instance"))
    return rows
