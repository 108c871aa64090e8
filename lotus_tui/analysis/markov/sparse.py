"""Searches of large graphs, by SciPy."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csgraph, csr_array

from lotus_tui.model.column import Indices


def reachable(size: int, seeds: Indices, tails: Indices, heads: Indices) -> Indices:
    # An extra node that leads to every seed lets one search do.
    tails = np.concatenate([tails, np.full(len(seeds), size)], dtype=np.int32)
    heads = np.concatenate([heads, seeds], dtype=np.int32)
    graph = _matrix(size + 1, tails, heads)
    return csgraph.breadth_first_order(graph, size, return_predecessors=False)[1:]


def strong_components(size: int, tails: Indices, heads: Indices) -> Indices:
    return csgraph.connected_components(_matrix(size, tails, heads), connection="strong")[1]


def _matrix(size: int, tails: Indices, heads: Indices) -> csr_array[np.float64]:
    ends = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
    return csr_array((np.ones(len(tails)), ends), shape=(size, size))
