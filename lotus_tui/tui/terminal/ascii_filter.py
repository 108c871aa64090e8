"""Makes the whole screen ASCII, cell for cell, whatever was drawn on it."""

from __future__ import annotations

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from lotus_tui.drawing.graph.diagram import same_width_ascii
from lotus_tui.tui.terminal.lines import GLYPHS


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each
            if each.text.isascii()
            else Segment(same_width_ascii(each.text.translate(GLYPHS)), each.style)
            for each in segments
        ]
