"""PlantUML sequence diagrams, one `@startuml` for each chart or trace."""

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

# Creole markup, the preprocessor, and anything outside ASCII, whatever charset Java assumes.
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9 ,()?_]|_(?=_)|^ | $")
_ARROWS = {
    Mark.MESSAGE: ("->", ""),
    Mark.SEND: ("->>", ""),
    Mark.CREATE: ("-->", ""),
    Mark.IN_TRANSIT: ("-->x", " (in transit)"),
}
_SHAPES = {Mark.CONDITION: "hnote", Mark.DEADLOCK: "hnote", Mark.ARRIVAL: "note"}


def write(project: Project, output: Output) -> Iterator[str]:
    return _diagrams(chart_sheets(project, output, ".puml"), output)


def write_traces(traces: Iterable[tuple[str, Trace]], output: Output) -> Iterator[str]:
    return _diagrams((trace_sheet(title, trace) for title, trace in traces), output)


def _diagrams(sheets: Iterable[Sheet], output: Output) -> Iterator[str]:
    for sheet in sheets:
        output.job.tick(f"writing {sheet.title}")
        warn_of_escapes(sheet, output.job)
        aliases = {name: f"i{number}" for number, name in enumerate(sheet.instances)}
        heads = [
            f'{sheet.role_of(name)} "{_escaped(name)}" as {alias}'
            for name, alias in aliases.items()
        ]
        lines = [
            "@startuml",
            f"title {_escaped(sheet.title)}",
            *(heads or ['participant "no instances" as none']),
            *(_row(row, aliases) for row in levelled(sheet.rows, keep_moments=True)),
            "@enduml\n",
        ]
        yield "\n".join(lines)


def _row(row: Row, aliases: dict[str, str]) -> str:
    first, last = aliases.get(row.on[0]), aliases.get(row.on[-1])
    text = _escaped(row.text) if row.text else ""
    if row.mark in _ARROWS:
        arrow, remark = _ARROWS[row.mark]
        start = "[" if row.on[0] == ENVIRONMENT else f"{first} "
        end = "]" if row.on[1] == ENVIRONMENT else f" {last}"
        return f"{start}{arrow}{end} : {text}{remark}"
    plain = {
        Mark.LOST: f"{first} ->x] : {text} (lost)",
        Mark.FOUND: f"[o-> {first} : {text} (found)",
        Mark.BOX: f"{row.operator} {text}",
        Mark.OPERAND: f"else {text}",
        Mark.BOX_END: "end",
        Mark.COREGION: f"group coregion [{_escaped(row.on[0])}]",
        Mark.COREGION_END: "end",
    }
    return plain[row.mark].rstrip() if row.mark in plain else _note(row, aliases)


def _note(row: Row, aliases: dict[str, str]) -> str:
    on, text = noted(row)
    ends = ", ".join(dict.fromkeys(aliases[name] for name in (on[0], on[-1])))
    colour = " #pink" if row.mark in (Mark.BLOCKED, Mark.DEADLOCK) else ""
    text = _escaped(across(on, list(aliases), text))
    return f"{_SHAPES.get(row.mark, 'rnote')} over {ends}{colour} : {text}"


def _escaped(text: str) -> str:
    return _NOT_PLAIN.sub(lambda char: f"<U+{ord(char[0]):04X}>", printable(text) or " ")
