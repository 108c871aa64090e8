"""Finding and renaming the references that high-level charts make to scenarios."""

from __future__ import annotations

from functools import partial

from lotus_tui.model.chart import Chart
from lotus_tui.model.project import Project


def referrers(project: Project, name: str) -> list[Chart]:
    charts = (model for model in project.models if isinstance(model, Chart))
    return [chart for chart in charts if chart.flow and name in chart.flow.references]


def with_model_renamed(project: Project, old: str, new: str) -> Project:
    """With a model renamed, in the high-level charts that refer to it too."""
    from lotus_tui.formats.chart_editing import hmsc

    is_chart, project = isinstance(project[old], Chart), project.renaming(old, new)
    for chart in referrers(project, old) if is_chart else ():
        project = project.with_model(
            hmsc.edited(chart, partial(hmsc.rename_references, old=old, new=new))
        )
    return project
