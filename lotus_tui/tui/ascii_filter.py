"""Makes the whole screen ASCII, cell for cell, whatever was drawn on it."""

from __future__ import annotations

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from lotus_tui.model.text import printable
from lotus_tui.tui.lines import GLYPHS


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each if each.text.isascii() else Segment(_in_ascii(each.text), each.style)
            for each in segments
        ]


def _in_ascii(text: str) -> str:
    return "".join(map(_stand_in, text.translate(GLYPHS)))


def _stand_in(char: str) -> str:
    plain = printable(char, ascii_only=True)
    return plain if len(plain) == cell_len(char) else "?" * cell_len(char)
