"""Writing a term: as it was typed, or as the term of a drawn chart."""

from __future__ import annotations

from collections.abc import Iterator

from lotus_tui import scenarios
from lotus_tui.formats.algebra.reader import read
from lotus_tui.formats.chart_source import asking_for, naming_actors, source_of
from lotus_tui.formats.kinds import charts_of, check_readable, warn_if_unreadable
from lotus_tui.model.chart import Chart, Event, events_of
from lotus_tui.model.errors import InputError
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output


def write(project: Project, output: Output) -> Iterator[str]:
    (chart,) = charts_of(project, output, ".pa")
    text = algebra_text(chart)
    warn_if_unreadable(chart, output)
    yield text


def algebra_text(chart: Chart) -> str:
    if chart.notation == "algebra" and (chart.text or chart.fault):
        text = chart.text
    else:
        check_readable(chart)
        term = scenarios.whole_term(chart)
        for event in dict.fromkeys(events_of([term])):
            check_spellable(event)
        text = f"lambda({scenarios.term_text(term)})\n"
        read(source_of(chart.name, text))  # An unrolled loop can pass the limits on reading.
    text = naming_actors(chart.actors, text, "algebra")
    return asking_for(chart.delivery, text, "algebra") if chart.delivery else text


def check_spellable(event: Event) -> None:
    """The notation has no quoting, so some names would be read back as others."""
    try:
        (chart,) = read(source_of("", event.label)).models
        found = list(chart.events) if isinstance(chart, Chart) else []
    except InputError:
        found = []
    if [(each.label, each.is_paired) for each in found] != [(event.label, event.is_paired)]:
        raise InputError(
            f"a term cannot hold {event.label!r}; use names with single blanks, "
            "no commas and no unmatched brackets"
        )
