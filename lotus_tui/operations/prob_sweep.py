"""A sweep of probabilistic queries, shown as a table, plots and CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from lotus_tui.analysis.markov.answers import Answer, fraction_text
from lotus_tui.analysis.markov.sweep import Point, Sweep, Threshold
from lotus_tui.drawing.plot import Curve, Plot
from lotus_tui.formats.plot_svg import svg_plot
from lotus_tui.model.probability import number_text
from lotus_tui.model.settings import json_number
from lotus_tui.plugins.results import Finding, Tone, Writer


def point_text(point: Point) -> str:
    return " ".join(f"{name}={number_text(value)}" for name, value in point.items())


def verdicts(found: Sweep, titles: Sequence[str]) -> Iterator[Finding]:
    """For each query with a bound, where that holds."""
    for query, title in enumerate(titles):
        values = [answers[query].value for answers in found.answers]
        if not isinstance(values[0], bool):
            continue
        changes = [_change(found, each) for each in found.thresholds if each.query == query]
        share = f"holds at {sum(values):,} of {len(values):,} points"
        verdict = (
            "holds throughout" if all(values) else share if any(values) else "fails throughout"
        )
        yield Finding(
            f"{title}: {'; '.join(changes) or verdict}", Tone.GOOD if all(values) else Tone.BAD
        )


def _change(found: Sweep, threshold: Threshold) -> str:
    first, then = ("holds", "fails") if threshold.holds_before else ("fails", "holds")
    others = f"with {point_text(threshold.others)}, " if threshold.others else ""
    before, after = number_text(threshold.before), number_text(threshold.after)
    return f"{others}{first} up to {found.parameter}={before}, {then} from {after}"


def table(found: Sweep, titles: Sequence[str], width: int, ascii_only: bool) -> list[str]:
    """Queries too long to head their columns are numbered above it."""

    def cell(answer: Answer) -> str:
        if not isinstance(answer.value, bool):
            return answer.text
        mark = (Tone.GOOD if answer.value else Tone.BAD).mark(ascii_only)
        return f"{mark} {answer.text.partition('(')[2][:-1]}"

    rows = [
        [*map(number_text, point.values()), *map(cell, answers)]
        for point, answers in zip(found.points, found.answers, strict=True)
    ]
    lines = _aligned([[*found.ranges, *titles], *rows])
    if cell_len(lines[0]) <= width:
        return lines
    numbers = [f"({number})" for number in range(1, len(titles) + 1)]
    key = [f"{number} {title}" for number, title in zip(numbers, titles, strict=True)]
    return [*key, *_aligned([[*found.ranges, *numbers], *rows])]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
    return [
        "".join(
            text + " " * (room - cell_len(text)) for text, room in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def plots(found: Sweep, titles: Sequence[str]) -> list[Plot]:
    """One for each query, since their scales differ. The last parameter runs across."""
    return [_plot(found, query, title) for query, title in enumerate(titles)]


def _plot(found: Sweep, query: int, title: str) -> Plot:
    def pair(row: int) -> tuple[float, float]:
        return float(found.points[row][found.parameter]), found.answers[row][query].number

    curves = [Curve(point_text(others), sorted(map(pair, rows))) for others, rows in found.curves()]
    limit, *other_limits = {answers[query].limit for answers in found.answers}
    marks = [(float(t.after), _change(found, t)) for t in found.thresholds if t.query == query]
    level = None if limit is None or other_limits else float(limit)
    return Plot(title, found.parameter, curves, level, marks)


def writers(found: Sweep, titles: Sequence[str]) -> dict[str, Writer]:
    return {
        ".csv": lambda: _as_csv(found, titles),
        ".svg": lambda: [svg_plot(plots(found, titles))],
    }


def _as_csv(found: Sweep, titles: Sequence[str]) -> Iterator[str]:
    """A column for each parameter and query; one more for a bound's verdict, or an exact value."""

    def cells(title: str, answer: Answer) -> Iterator[tuple[str, object]]:
        yield title, answer.number
        if isinstance(answer.value, bool):
            yield f"{title} holds", str(answer.value).lower()
        if is_exact:
            yield f"{title} exactly", "inf" if answer.exact is None else fraction_text(answer.exact)

    is_exact = any(each.exact is not None for answers in found.answers for each in answers)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row, (point, answers) in enumerate(zip(found.points, found.answers, strict=True)):
        named = [cell for pair in zip(titles, answers, strict=True) for cell in cells(*pair)]
        if not row:
            writer.writerow([*point, *(heading for heading, _ in named)])
        writer.writerow([*map(json_number, point.values()), *(value for _, value in named)])
    yield text.getvalue()
