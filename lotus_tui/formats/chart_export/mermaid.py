"""Mermaid sequence diagrams. A file holds one, so several traces go one below the other."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lotus_tui.formats.chart_export.rows import (
    Mark,
    Row,
    Sheet,
    across,
    chart_sheets,
    levelled,
    noted,
    trace_sheet,
    warn_of_escapes,
)
from lotus_tui.model.chart import ENVIRONMENT, Trace
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output
from lotus_tui.model.text import printable

_DEFAULT_MAX_TEXT = 50_000
_NOT_PLAIN = re.compile(r"[^\w ,()=/?!'.\[\]-]|^ | $")
_ARROWS = {
    Mark.MESSAGE: ("->>", ""),
    Mark.SEND: ("-)", ""),
    Mark.CREATE: ("-->>", ""),
    Mark.IN_TRANSIT: ("--x", " (in transit)"),
    Mark.LOST: ("-x", " (lost)"),
    Mark.FOUND: ("->>", " (found)"),
}


def write(project: Project, output: Output) -> Iterator[str]:
    return _Diagram(output).text(chart_sheets(project, output, ".mmd"))


def write_traces(traces: Iterable[tuple[str, Trace]], output: Output) -> Iterator[str]:
    return _Diagram(output).text(trace_sheet(title, trace) for title, trace in traces)


class _Diagram:
    def __init__(self, output: Output) -> None:
        self._job = output.job
        self._aliases: dict[str, str] = {}

    def text(self, sheets: Iterable[Sheet]) -> Iterator[str]:
        yield "sequenceDiagram\n"
        size = 0
        for sheet in sheets:
            self._job.tick(f"writing {sheet.title}")
            warn_of_escapes(sheet, self._job)
            text = "".join(f"  {line}\n" for line in self._sheet(sheet))
            if (size := size + len(text)) > _DEFAULT_MAX_TEXT:
                self._job.warn(
                    f"Mermaid draws at most {_DEFAULT_MAX_TEXT:,} characters unless its "
                    "maxTextSize is raised; .puml and .tex suit this better"
                )
            yield text

    def _sheet(self, sheet: Sheet) -> Iterator[str]:
        rows = [_with_both_ends(row) for row in levelled(sheet.rows, keep_moments=True)]
        outside = not sheet.instances or any(ENVIRONMENT in row.on for row in rows)
        for name in [*sheet.instances, *[ENVIRONMENT] * outside]:
            if name not in self._aliases:
                self._aliases[name] = f"i{len(self._aliases)}"
                yield f"{sheet.role_of(name)} {self._aliases[name]} as {_escaped(name)}"
        yield self._note(tuple(self._aliases), sheet.title)
        previous: Row | None = None
        for row in rows:
            is_empty = previous and previous.mark in (Mark.BOX, Mark.OPERAND)
            if is_empty and row.mark in (Mark.OPERAND, Mark.BOX_END):
                yield self._note(row.on, "nothing")  # Mermaid cannot measure an empty box.
            yield from self._row(row)
            previous = row

    def _row(self, row: Row) -> Iterator[str]:
        if row.mark in _ARROWS:
            arrow, remark = _ARROWS[row.mark]
            sender, receiver = (self._aliases[name] for name in row.on)
            yield f"{sender}{arrow}{receiver}: {_escaped(row.text + remark)}"
        elif row.mark is Mark.BOX:
            yield f"{row.operator} {_escaped(row.text) if row.text else ''}".rstrip()
        elif row.mark is Mark.OPERAND:
            word = "and" if row.operator == "par" else "else"
            yield f"{word} {_escaped(row.text) if row.text else ''}".rstrip()
        elif row.mark is Mark.COREGION:
            yield "rect rgba(128, 128, 128, 0.15)"
            yield self._note(row.on, "coregion: any order")
        elif row.mark in (Mark.BOX_END, Mark.COREGION_END):
            yield "end"
        else:
            on, text = noted(row)
            yield self._note(on, across(on, list(self._aliases), text))

    def _note(self, on: tuple[str, ...], text: str) -> str:
        ends = dict.fromkeys(self._aliases[name] for name in (on[0], on[-1]))
        return f"Note over {','.join(ends)}: {_escaped(text)}"


def _with_both_ends(row: Row) -> Row:
    """Every arrow in Mermaid joins two participants."""
    if row.mark is Mark.LOST:
        return Row(row.mark, (*row.on, ENVIRONMENT), row.text)
    return Row(row.mark, (ENVIRONMENT, *row.on), row.text) if row.mark is Mark.FOUND else row


def _escaped(text: str) -> str:
    return _NOT_PLAIN.sub(lambda char: f"#{ord(char[0])};", printable(text) or " ")
