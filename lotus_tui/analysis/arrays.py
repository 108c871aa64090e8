"""Array idioms that the analyses share."""

from __future__ import annotations

import numpy as np

from lotus_tui.model.column import Indices


def ranges(starts: Indices, counts: Indices) -> Indices:
    """`range(start, start + count)` for each pair, one after another."""
    items: Indices = np.repeat(starts - np.cumsum(counts) + counts, counts)
    items += np.arange(len(items))
    return items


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
