"""From a chart or trace to its picture: script, lanes, spots, spacing, paint."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from lotus_tui.drawing.hmsc import draw_flow
from lotus_tui.drawing.msc import spacing
from lotus_tui.drawing.msc.chart_script import script_of_chart
from lotus_tui.drawing.msc.header import header_rows
from lotus_tui.drawing.msc.label_positions import Survey
from lotus_tui.drawing.msc.lanes import with_lanes
from lotus_tui.drawing.msc.lettering import wrapped
from lotus_tui.drawing.msc.painting import Painter
from lotus_tui.drawing.msc.picture import ChartPicture, Row, end_of
from lotus_tui.drawing.msc.script import Script
from lotus_tui.drawing.msc.spacing import Spacer, Squeeze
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
        rows: list[Row] = [[(0, line, "line")] for line in graph.lines(ascii_only)]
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
    survey, spacer, squeeze = _plan(script, names, width)
    xs = spacer.positions(squeeze, width)
    painter = Painter(script, survey, xs)
    rows = painter.paint().rows(script.ascii_only)
    header = header_rows(names, [squeeze.room_for(name) for name in names], xs)
    header, rows = _flush_left(header, rows)
    rows += captions
    extent = max(map(end_of, (*header, *rows)))
    return ChartPicture(extent, header, rows, painter.moment_rows, painter.line_rows)


def _plan(script: Script, names: Sequence[str], width: int) -> tuple[Survey, Spacer, Squeeze]:
    @cache
    def surveyed(pitch: int, lanes: int) -> tuple[Survey, Spacer]:
        survey = Survey(with_lanes(script.steps, pitch, lanes), len(names), pitch, script.timed)
        return survey, Spacer(names, survey)

    attempts = [
        (2, _MOST_LANES, spacing.ROOMY),
        (1, _MOST_LANES, spacing.ROOMY + spacing.WRAPPED + spacing.BROKEN),
    ]
    if len(names) <= _FEW_INSTANCES:
        attempts.append((1, _MOST_LANES, spacing.CRAMPED))
        attempts += [(1, lanes, spacing.BROKEN + spacing.CRAMPED) for lanes in (3, 1, 0)]
    for pitch, lanes, squeezes in attempts:
        survey, spacer = surveyed(pitch, lanes)
        if squeeze := spacer.first_fitting(squeezes, width):
            return survey, spacer, squeeze
    return *surveyed(1, _MOST_LANES), spacing.SCROLLING


def _flush_left(*parts: list[Row]) -> list[list[Row]]:
    """Without whatever part of the left margin the text did not use after all."""
    unused = min(row[0][0] for rows in parts for row in rows if row)
    if not unused:
        return list(parts)
    return [[[(x - unused, text, role) for x, text, role in row] for row in rows] for rows in parts]


def _caption_rows(script: Script, width: int) -> list[Row]:
    rows: list[Row] = []
    for text, role in script.captions:
        lines = wrapped(text.strip(), width)
        if len(lines) > 1:
            lines = wrapped(text, width - 2)
        rows += [[(2 if index else 0, line, role)] for index, line in enumerate(lines)]
    return rows
