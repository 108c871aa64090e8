"""The instances' names, each over its axis."""

from __future__ import annotations

from collections.abc import Sequence

from rich.cells import cell_len

from lotus_tui.drawing.msc.lettering import wrapped, wrapped_width
from lotus_tui.drawing.msc.picture import Row


def header_rows(names: Sequence[str], rooms: Sequence[int], xs: Sequence[int]) -> list[Row]:
    """Each name has at least its room, and more if its neighbours leave any."""
    widths = [0, *map(wrapped_width, names, rooms), 0]
    columns = []
    for axis, name in enumerate(names, 1):
        before = xs[axis] - xs[axis - 1] - 1 - (widths[axis - 1] // 2 + 2) * (axis > 1)
        after = xs[axis + 1] - xs[axis] - 1 - (widths[axis + 1] + 3) // 2 * (axis < len(names))
        room = max(min(2 * before + 2, 2 * after + 1), widths[axis])
        widths[axis] = wrapped_width(name, room)
        columns.append(wrapped(name, room))
    rows: list[Row] = [[] for _ in range(max(map(len, columns)))]
    for x, lines in zip(xs[1:], columns, strict=False):
        for row, line in zip(rows[-len(lines) :], lines, strict=True):
            if line:
                row.append((x - (cell_len(line) - 1) // 2, line, "instance"))
    return rows
