"""A grid of cells that grows downwards."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import groupby

from rich.cells import cell_len

from lotus_tui.drawing.msc.picture import Role, Row

_TO_ASCII = str.maketrans(
    "─│┌┐└┘├┤┼►◄▼┆┊┴┬╌●◇╳■░═║╔╗╚╝╟╢╪",
    "-|..''++|><v::==.*oX!~=#######|",
)


class Canvas:
    def __init__(self, width: int) -> None:
        self._width = width
        self._texts: list[list[str]] = []
        self._roles: list[list[Role | None]] = []

    def grow_to(self, height: int) -> None:
        while len(self._texts) < height:
            self._texts.append([""] * self._width)
            self._roles.append([None] * self._width)

    def put(self, x: int, y: int, char: str, role: Role) -> None:
        self._texts[y][x], self._roles[y][x] = char, role

    def write(self, x: int, y: int, text: str, role: Role) -> None:
        """Text is kept whole in its first cell, so that nothing can cut into it."""
        if width := cell_len(text):
            self._texts[y][x : x + width] = [text, *[""] * (width - 1)]
            self._roles[y][x : x + width] = [role] * width

    def across(self, one_end: int, other_end: int, y: int, char: str, role: Role) -> None:
        """A level line, which passes behind whatever is there."""
        texts, roles = self._texts[y], self._roles[y]
        for x in range(min(one_end, other_end), max(one_end, other_end) + 1):
            if roles[x] is None:
                texts[x], roles[x] = char, role

    def down(
        self, x: int, ys: Iterable[int], char: str, role: Role, crossings: Mapping[str, str]
    ) -> None:
        """An upright line. `crossings` says what it makes of the characters in its way."""
        for y in ys:
            if self._roles[y][x] is None:
                self._texts[y][x], self._roles[y][x] = char, role
            elif crossing := crossings.get(self._texts[y][x]):
                self._texts[y][x] = crossing

    def rows(self, ascii_only: bool) -> list[Row]:
        rows = [_row(*cells, ascii_only) for cells in zip(self._texts, self._roles, strict=True)]
        return rows if rows[-1] else rows[:-1]


def _row(texts: list[str], roles: list[Role | None], ascii_only: bool) -> Row:
    row: Row = []
    x = 0
    for role, cells in groupby(roles):
        end = x + len(list(cells))
        if role:
            text = "".join(texts[x:end])
            row.append((x, text.translate(_TO_ASCII) if ascii_only else text, role))
        x = end
    return row
