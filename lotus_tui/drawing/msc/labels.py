"""The choice among a step's spots, once the axes have their positions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from lotus_tui.drawing.msc.label_positions import Rank, Spot
from lotus_tui.drawing.msc.lettering import longest_word, wrapped


class Label(NamedTuple):
    spot: Spot
    start: int
    room: int
    lines: tuple[str, ...]

    @property
    def width(self) -> int:
        return max(map(cell_len, self.lines))

    def x_of(self, line: str) -> int:
        """Centred on its step's line, or else as near to the step as can be."""
        if self.spot.side:
            return self.start + (self.room - self.width if self.spot.side < 0 else 0)
        return self.start + (self.room - cell_len(line)) // 2


def best_label(text: str, trim: int, spots: Sequence[Spot], xs: Sequence[int]) -> Label:
    def drawbacks(spot: Spot) -> tuple[int, ...]:
        room = spot.room(xs) - trim
        if room < min(cell_len(text), _LEAST_ROOM):
            return (2, -room)
        breaks_word = longest_word(text) > room
        is_snug = not spot.side and cell_len(text) + 2 > room
        rows = len(wrapped(text, room))
        return breaks_word, spot.rank is Rank.LAST and not breaks_word, rows, spot.rank, is_snug

    spot = min(spots, key=drawbacks)
    room = spot.room(xs)
    return Label(spot, spot.start(xs), room, _padded_if_free(text, room - trim))


_LEAST_ROOM = 2
"""A wide character cannot wrap in less."""


def _padded_if_free(text: str, room: int) -> tuple[str, ...]:
    """Leaves some line showing around the text, if that costs neither a row nor a word."""
    snug = wrapped(text, room)
    if len(snug) > 1 and longest_word(text) <= room - 2:
        padded = wrapped(text, room - 2)
        if len(padded) == len(snug):
            return padded
    return snug
