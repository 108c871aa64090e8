"""How much a sparse system fills up when it is eliminated, and the part of it that does not."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array, diags_array

from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = "csr_array[np.float64]"

_CHEAP_FILL = 16
_SMALLEST_CORE = 300


class Layer(NamedTuple):
    """Nodes eliminated together: the moves into and out of them, and the others' new diagonal."""

    gone: Mask
    into: Matrix
    onward: Matrix
    diagonal: Vector


def width(moves: Matrix) -> int:
    """The most nodes that any cut of a breadth-first order leaves open: a guide to LU's fill."""
    size = moves.shape[0]
    place = np.zeros(size, np.intp)
    order = csgraph.breadth_first_order(moves, 0, return_predecessors=False)
    place[order] = np.arange(len(order))
    used_at = np.repeat(place, np.diff(moves.indptr))
    first, last = place.copy(), place.copy()
    np.minimum.at(first, moves.indices, used_at)
    np.maximum.at(last, moves.indices, used_at)
    return int(np.cumsum(np.bincount(first, None, size) - np.bincount(last, None, size)).max())


def core_width(size: int, row: Indices, column: Indices, job: Job) -> int:
    """The width of the largest component, once its paths and trees are gone."""
    moves = csr_array((np.ones(len(row)), (row, column)), shape=(size, size))
    component = csgraph.connected_components(moves, connection="strong")[1]
    largest = component == np.bincount(component).argmax()
    moves = moves[largest][:, largest]
    shares = 1 / (moves.sum(axis=1) + 1)
    return width(peeled((diags_array(shares) @ moves).tocsr(), shares, job)[1])


def peeled(moves: Matrix, leak: Vector, job: Job) -> tuple[list[Layer], Matrix]:
    """Eliminates cheap nodes for as long as a hundredth of them are; gives the core left."""
    layers = []
    while (gone := _cheap_and_apart(moves)).sum() * 100 > len(gone) > _SMALLEST_CORE:
        job.tick("factoring")
        into, onward = moves[~gone][:, gone], moves[gone][:, ~gone]
        moves = moves[~gone][:, ~gone] + into @ onward
        moves = (moves - diags_array(moves.diagonal())).tocsr()
        leak = leak[~gone] + into @ leak[gone]
        diagonal = leak + moves.sum(axis=1)
        moves, leak = (diags_array(1 / diagonal) @ moves).tocsr(), leak / diagonal
        layers.append(Layer(gone, into, onward, diagonal))
    return layers, moves


def _cheap_and_apart(moves: Matrix) -> Mask:
    """Nodes whose removal adds few entries, no two of them neighbours."""
    size = moves.shape[0]
    ways_out = np.diff(moves.indptr)
    fill = ways_out * np.bincount(moves.indices, minlength=size)
    rank = fill + np.random.default_rng(0).random(size)
    row, column = np.repeat(np.arange(size), ways_out), moves.indices
    chosen: Mask = fill <= _CHEAP_FILL
    chosen[np.where(rank[row] > rank[column], row, column)] = False
    return chosen
