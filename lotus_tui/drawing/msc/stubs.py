"""The shape of a stub: a short arrow that names its far end."""

from __future__ import annotations

from typing import NamedTuple

from rich.cells import cell_len

from lotus_tui.drawing.msc.labels import Label
from lotus_tui.drawing.msc.lettering import wrapped
from lotus_tui.drawing.msc.script import Kind, Step

_AROUND_TEXT = 4
"""A cell of line on each side, the arrowhead, and a blank before the far end."""


class Stub(NamedTuple):
    lines: list[tuple[int, str]]
    """The text on each row, and where it starts."""
    tip: int
    """The cell of the arrow that is furthest from the axis."""
    far_end: int | None
    """Where the far end's name starts, unless it is among the lines."""


def stub_at(x: int, step: Step, label: Label) -> Stub:
    side, is_input = label.spot.side, step.kind is Kind.STUB_IN
    near = label.start if side > 0 else label.start + label.room - 1
    is_whole = cell_len(step.text) + cell_len(step.sign) + _AROUND_TEXT <= label.room
    lines = (step.text,) if is_whole else _in_words(step, label)
    spare = label.room - max(map(cell_len, lines)) - 1
    lead = (is_input and abs(near - x) == 1) + (spare > 0)
    trail = (not is_input) + (label.room - lead - cell_len(lines[0]) > (not is_input))
    tip = near + side * (lead + cell_len(lines[0]) - 1 + trail)

    def start(text: str, nearest: int) -> int:
        return nearest if side > 0 else nearest - cell_len(text) + 1

    return Stub(
        [(start(line, near + side * lead), line) for line in lines],
        tip,
        start(step.sign, tip + 2 * side) if is_whole else None,
    )


def _in_words(step: Step, label: Label) -> tuple[str, ...]:
    """The far end starts a line of its own if that costs no row."""
    room = label.room - 1
    apart = wrapped(step.text, room) + wrapped(step.wording[len(step.text) :].strip(), room)
    return apart if len(apart) <= len(label.lines) else label.lines
