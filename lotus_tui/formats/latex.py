"""A LaTeX document: of charts for the `msc` package, or of machines for TikZ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lotus_tui.formats.chart_export import latex
from lotus_tui.formats.state_diagrams import tikz
from lotus_tui.model.chart import Chart
from lotus_tui.model.errors import listing
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output


def write(project: Project, output: Output) -> Iterator[str]:
    machines = [model for model in project.models if isinstance(model, Machine)]
    charts = tuple(model for model in project.models if isinstance(model, Chart))
    if machines and not charts:
        return tikz.document(machines, output.job)
    if machines:
        skipped = listing(machine.name for machine in machines)
        output.job.warn(f"one .tex holds charts or machines; skipped {skipped}, which -m picks")
    return latex.write(replace(project, models=charts), output)
