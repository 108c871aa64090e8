"""Finding and renaming the references that high-level charts make to scenarios."""

from __future__ import annotations

import re
from dataclasses import replace

from lotus_tui.model.chart import Chart
from lotus_tui.model.project import Project


def referrers(project: Project, name: str) -> list[Chart]:
    charts = (model for model in project.models if isinstance(model, Chart))
    return [chart for chart in charts if chart.flow and name in chart.flow.references]


def with_model_renamed(project: Project, old: str, new: str) -> Project:
    """With a model renamed, in the high-level charts that refer to it too."""
    is_chart, project = isinstance(project[old], Chart), project.renaming(old, new)
    for chart in referrers(project, old) if is_chart else ():
        project = project.with_model(_referring_to(new, old, chart))
    return project


def _referring_to(new: str, old: str, chart: Chart) -> Chart:
    """Only the references change: comments stay, and so does a label of the same name."""
    from lotus_tui.formats.chart_source import STRING, spliced, without_comments
    from lotus_tui.formats.chart_text import parse_chart, text_of
    from lotus_tui.formats.z120.names import BARE, spelled, unquoted

    assert chart.flow is not None
    text = text_of(chart)
    content = rf"(?i){STRING}|:[\s(]*(?:reference\b[\s(]*)?(?P<name>{STRING}|{BARE})"
    splices = [
        (*found.span("name"), spelled(new))
        for found in re.finditer(content, without_comments(text, "z120"))
        if found["name"] and unquoted(found["name"]) == old
    ]
    edited = parse_chart(chart.name, spliced(text, splices), "z120")
    nodes = tuple(
        replace(node, name=new) if (node.kind, node.name) == ("reference", old) else node
        for node in chart.flow.nodes
    )
    flow = replace(chart.flow, nodes=nodes)
    # Where a name is also a keyword the splices can miss, and the text is made afresh.
    return edited if edited.flow == flow else replace(chart, flow=flow, text="")
