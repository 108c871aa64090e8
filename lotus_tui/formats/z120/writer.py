"""Writing charts: as their authors typed them, where they did."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lotus_tui.formats.chart_source import (
    STRING,
    asking_for,
    comments,
    naming_actors,
    without_comments,
)
from lotus_tui.formats.kinds import charts_of, check_readable, warn_if_unreadable
from lotus_tui.formats.z120.from_term import as_drawn
from lotus_tui.formats.z120.generating import generated
from lotus_tui.formats.z120.names import BARE, meant, spelled
from lotus_tui.model.chart import Chart
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output

_HEAD = re.compile(
    rf"(?i){STRING}|(?:\A|;)\s*(?:(?:virtual|redefined|finalized)\s+)?msc\b\s*({BARE}|{STRING})"
)


def write(project: Project, output: Output) -> Iterator[str]:
    charts = charts_of(project, output, "Z.120")
    texts = [z120_text(chart) for chart in charts]
    for chart in charts:
        warn_if_unreadable(chart, output)
    if len(texts) > 1:
        yield f"mscdocument {spelled(project.name)};\n\n"
        texts = [_with_closing_comments_beside(text) for text in texts]
    yield "\n".join(texts)


def z120_text(chart: Chart) -> str:
    return naming_actors(chart.actors, _text(chart), "z120")


def _text(chart: Chart) -> str:
    if chart.notation != "z120":
        check_readable(chart)
    if chart.term is not None:
        return as_drawn(chart).text
    if not chart.text and not chart.fault:
        return generated(chart)
    text = named(chart.name, chart.text)
    return asking_for(chart.delivery, text, "z120") if chart.delivery else text


def named(name: str, text: str) -> str:
    """`text` with `name` after its `msc`. The text need not be readable."""
    head = next((each for each in _HEAD.finditer(without_comments(text, "z120")) if each[1]), None)
    if head is None or meant(head[1]) == name:
        return text
    return f"{text[: head.start(1)].rstrip(' ')} {spelled(name)}{text[head.end(1) :]}"


def _with_closing_comments_beside(text: str) -> str:
    """On a line of their own, they would be read as the next chart's."""
    end = len(without_comments(text, "z120").rstrip())
    return " ".join([text[:end], *(found[0] for found in comments(text[end:], "z120"))]) + "\n"
