"""Sequence charts and their traces drawn in terminal cells. See docs/chart-pictures.md."""

from lotus_tui.drawing.msc.drawing import draw_chart, draw_trace
from lotus_tui.drawing.msc.picture import ChartPicture, Role, Row

__all__ = ["ChartPicture", "Role", "Row", "draw_chart", "draw_trace"]
