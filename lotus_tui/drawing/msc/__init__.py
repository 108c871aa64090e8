"""Sequence charts and their traces drawn in terminal cells. See docs/chart-pictures.md."""

from lotus_tui.drawing.msc.drawing import draw_chart, draw_trace
from lotus_tui.drawing.msc.picture import ChartPicture, Line, Role

__all__ = ["ChartPicture", "Line", "Role", "draw_chart", "draw_trace"]
