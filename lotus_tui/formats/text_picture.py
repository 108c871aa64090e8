"""The terminal's picture of each model, under its name, as plain text."""

from __future__ import annotations

from collections.abc import Iterator

from lotus_tui.drawing.graph import diagram_of, lay_out
from lotus_tui.drawing.sizes import check_drawable
from lotus_tui.formats.source import Output
from lotus_tui.model.project import Project
from lotus_tui.model.text import printable


def write(project: Project, output: Output) -> Iterator[str]:
    for machine in project.models:
        check_drawable(machine)
    for number, machine in enumerate(project.models):
        picture = lay_out(diagram_of(machine, output.ascii_only), output.width, job=output.job)
        lines = picture.lines(output.ascii_only) or ["no states"]
        yield "\n" if number else ""
        yield "\n".join([printable(machine.name, output.ascii_only), "", *lines, ""])
