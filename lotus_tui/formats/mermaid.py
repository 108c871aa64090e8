"""Mermaid: a state diagram is a machine, and a sequence diagram a chart."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lotus_tui.formats.kinds import OtherKindError
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Project
from lotus_tui.model.source import UNSEEN, Output, Source, check_is_text

_FIRST_WORD = re.compile(
    rf"\s*+(?:```.*+\s*+)?(?:---(?s:.*?)\n[^\S\n]*---)?"
    rf"(?:[\s{UNSEEN}]|%%\{{(?s:.*?)\}}%%|(?:%%|#).*)*+(?P<word>[\w-]*)"
)
_OTHER_KINDS = re.compile(
    r"(?i).*graph|gantt|pie|journey|mindmap|timeline|kanban|zenuml|info|block|packet|sankey"
    r"|treemap|architecture|C4.*|.*(?:Diagram|Chart|-beta).*"
)


def read(source: Source) -> Project:
    check_is_text(source)
    found = _FIRST_WORD.match(source.text)
    assert found is not None
    word, line = found["word"][:40], source.text.count("\n", 0, found.start("word")) + 1
    if word.lower().startswith("statediagram"):
        from lotus_tui.formats.state_diagrams import mermaid_reader

        return mermaid_reader.read(source)
    if word.lower().startswith("sequencediagram"):
        from lotus_tui.formats.diagrams import mermaid

        return mermaid.read(source)
    if _OTHER_KINDS.fullmatch(word):
        raise OtherKindError.of(source, f"a Mermaid {word}", line)
    message = "a Mermaid diagram begins with 'stateDiagram-v2' or 'sequenceDiagram'"
    raise source.error(f"{message}, not {word!r}" if word else message, line, 1)


def write(project: Project, output: Output) -> Iterator[str]:
    from lotus_tui.formats.chart_export import mermaid
    from lotus_tui.formats.state_diagrams import mermaid_writer

    (model,) = project.models
    if isinstance(model, Machine):
        yield mermaid_writer.diagram(model, output.job)
    else:
        yield from mermaid.write(project, output)
