"""Lines of styled text. They hold no markup, so a user's brackets are only ever brackets."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextvars import ContextVar

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from lotus_tui.drawing.graph.diagram import same_width_ascii
from lotus_tui.model.text import printable

Piece = tuple[str, str]
"""Text, and the theme roles that style it."""
Line = list[Piece]
Placed = tuple[int, str, str]
"""A piece, after the column at which it starts."""

GLYPHS = str.maketrans("─│╭╮╰╯▸▾►→←↑↓…·✓✗•‖↻λ", "-|..''>v>><^v~-+x*|@L")
"""The app's own characters, each of which has a stand-in one cell wide."""
is_ascii: ContextVar[Callable[[], bool]] = ContextVar("is_ascii", default=lambda: False)
"""Whether the running app's screen is in ASCII, which changes how wide a name is."""


def shown(text: str) -> str:
    """Safe to print. In ASCII, other characters are spelled as they are in a picture."""
    text = printable(text)
    if text.isascii() or not is_ascii.get()():
        return text
    return "".join(char if ord(char) in GLYPHS else printable(char, True) for char in text)


def length(line: Iterable[Piece]) -> int:
    return sum(cell_len(shown(text)) for text, _ in line)


def clipped(line: Iterable[Piece], width: int) -> Line:
    """Safe to print, and cut with an ellipsis if it is wider than `width`."""
    safe = [(shown(text), roles) for text, roles in line]
    if length(safe) <= width:
        return safe
    kept: Line = []
    room = width - 1
    for text, roles in safe:
        if cell_len(text) > room:
            return [*kept, (set_cell_size(text, room) + "…", roles)] if room >= 0 else []
        kept.append((text, roles))
        room -= cell_len(text)
    return kept


def fitted(line: Iterable[Piece], width: int, fill: Piece = (" ", "")) -> Line:
    """Exactly `width` cells wide."""
    short = clipped(line, width)
    return [*short, (fill[0] * (width - length(short)), fill[1])]


def spread(left: Line, right: Line, width: int, fill: Piece = (" ", "")) -> Line:
    """`left` and `right` at the two ends of `width` cells; each may claim half."""
    right = clipped(right, max(width // 2, width - length(left)))
    return [*fitted(left, width - length(right), fill), *right]


def styled(line: Iterable[Piece], *, under: str = "", over: str = "") -> Line:
    return [(text, f"{under} {roles} {over}") for text, roles in line]


def wrapped(text: str, width: int) -> list[str]:
    """Broken at blanks where it can be."""
    text = shown(text)
    if cell_len(text) <= width:
        return [text]
    rows = [""]
    for word in text.split(" "):
        joined = f"{rows[-1]} {word}" if rows[-1] else word
        if cell_len(joined) <= width:
            rows[-1] = joined
        else:
            rows[len(rows) - (not rows[-1]) :] = chop_cells(word, max(2, width)) or [""]
    return rows


def window(pieces: Iterable[Placed], left: int, width: int) -> Line:
    """`width` columns, from `left` on, of a row given as (column, text, roles) in order."""
    line: Line = []
    column = left
    for x, text, roles in pieces:
        if visible := _between(text, column - x, left + width - x):
            line += [(" " * (x - column), ""), (visible, roles)]
            column = max(x, column) + cell_len(visible)
    return line


def _between(text: str, start: int, stop: int) -> str:
    """Cells `start` to `stop` of `text`; half of a wide character becomes a blank."""
    if stop <= max(0, start) or start >= cell_len(text):
        return ""
    rest = Segment(text).split_cells(start)[1] if start > 0 else Segment(text)
    return rest.split_cells(stop - max(0, start))[0].text


class AsciiFilter(LineFilter):
    """Makes the whole screen ASCII, cell for cell, whatever was drawn on it."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            each
            if each.text.isascii()
            else Segment(same_width_ascii(each.text.translate(GLYPHS)), each.style)
            for each in segments
        ]
