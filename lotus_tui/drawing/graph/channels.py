"""Lines across the channel between two layers, each from a column above to a column below."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from lotus_tui.drawing.graph.geometry import Cell


class _Jog(NamedTuple):
    key: int
    upper: int
    lower: int


def cross_channel(wires: Mapping[int, tuple[int, int]]) -> tuple[dict[int, list[Cell]], int]:
    """Each wire's corners, as columns and tracks from 0 downwards, and the number of tracks.

    All columns are even, and no two wires share an upper or a lower one.
    """
    corners: dict[int, list[Cell]] = {key: [] for key in wires}
    depth: dict[int, int] = defaultdict(int)
    for key, upper, lower in _in_order(wires):
        columns = range(min(upper, lower), max(upper, lower) + 1, 2)
        track = max(depth[column] for column in columns)
        depth.update(dict.fromkeys(columns, track + 1))
        corners[key] += [(upper, track), (lower, track)]
    return corners, max(depth.values(), default=0)


def _in_order(wires: Mapping[int, tuple[int, int]]) -> list[_Jog]:
    """Jogs from the top down: a column is left by one wire before another comes into it."""
    jogs = [_Jog(key, upper, lower) for key, (upper, lower) in wires.items() if upper != lower]
    # Of wires that go the same way, the one in front goes first, so that they do not cross.
    jogs.sort(key=lambda jog: (0, -jog.upper) if jog.lower > jog.upper else (1, jog.upper))
    leaving = {jog.upper: jog for jog in jogs}
    used = {column for wire in wires.values() for column in wire}
    ordered = []
    for first in jogs:
        chain, column = [], first.upper
        while column in leaving:
            chain.append(leaving.pop(column))
            column = chain[-1].lower
        if chain and column == first.upper:
            # Wires that take each other's columns: one steps aside until the others have moved.
            spare = _free_column(first.upper, used)
            used.add(spare)
            chain = [first._replace(upper=spare), *chain[1:], first._replace(lower=spare)]
        ordered += chain[::-1]
    return ordered


def _free_column(near: int, used: set[int]) -> int:
    distance = 2
    while near + distance in used:
        distance = -distance if distance > 0 and near >= distance else abs(distance) + 2
    return near + distance
