"""Array idioms that the analyses share."""

from __future__ import annotations

import numpy as np

from lotus_tui.model.column import Indices


def spread(counts: Indices) -> tuple[Indices, Indices]:
    """Each position `counts[position]` times, and beside it 0, 1, 2 ... for its copies."""
    positions = np.flatnonzero(counts > 0)
    if counts.max(initial=0) <= 1:
        return positions, np.zeros(len(positions), np.int64)
    counts = counts.take(positions)
    positions = np.repeat(positions, counts)
    return positions, np.arange(len(positions)) - np.repeat(np.cumsum(counts) - counts, counts)


def distinct_rows(*columns: Indices) -> Indices:
    """The first of each set of equal rows, sorted by the columns in turn."""
    order = np.lexsort(columns[::-1])
    is_first = np.zeros(len(order), np.bool_)
    is_first[:1] = True
    for column in columns:
        in_order = column[order]
        is_first[1:] |= in_order[1:] != in_order[:-1]
    return order[is_first]


def write_first(array: Indices, places: Indices, values: Indices) -> None:
    """`array[places] = values`, where the first value for a place wins and not the last."""
    array[places[::-1]] = values[::-1]
