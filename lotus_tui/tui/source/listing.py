"""Lines of source as rows on the screen: numbered, styled and wrapped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len

from lotus_tui.tui.terminal.lines import Line, Piece, shown

Tokens = list[tuple[int, int, str]]
"""The start, stop and role of each stretch of a line that has a style."""


def wrap_points(text: str, room: int) -> list[int]:
    """Where each row of a line starts: after a blank, if there is one late enough."""
    starts, used = [0], 0
    for at, char in enumerate(f"{text} "):
        cells = 1 if char.isascii() and char.isprintable() else cell_len(shown(char))
        if used + cells > room and at > starts[-1]:
            blank = text.rfind(" ", starts[-1] + room // 2, at)
            starts.append(at if blank < 0 else blank + 1)
            used = cell_len(shown(text[starts[-1] : at]))
        used += cells
    return starts


def roles_of(text: str, tokens: Tokens) -> list[str]:
    """For each character, and for the place after the last."""
    roles = [""] * (len(text) + 1)
    for start, stop, role in tokens:
        roles[start:stop] = [f"{own} {role}" for own in roles[start:stop]]
    return roles


def rows_of(
    gutter: Piece, text: str, roles: Sequence[str], starts: Sequence[int]
) -> Iterator[Line]:
    """A row for each of `starts`. The last takes the rest of the line."""
    for start, stop in zip(starts, [*starts[1:], len(roles)], strict=True):
        runs = groupby(zip(f"{text} "[start:stop], roles[start:stop], strict=True), lambda p: p[1])
        pieces = [("".join(char for char, _ in run), role) for role, run in runs]
        yield [(" " * len(gutter[0]), "") if start else gutter, *pieces]
