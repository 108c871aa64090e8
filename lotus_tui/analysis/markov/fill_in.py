"""Estimates the fill-in of Gaussian elimination, and eliminates the nodes that cause little."""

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
    """Nodes eliminated together: the edges into and out of them, and the others' new diagonal."""

    gone: Mask
    into: Matrix
    onward: Matrix
    diagonal: Vector


def width(matrix: Matrix) -> int:
    """The most nodes that any cut of a breadth-first order leaves open: a guide to LU's fill."""
    size = matrix.shape[0]
    place = np.zeros(size, np.intp)
    order = csgraph.breadth_first_order(matrix, 0, return_predecessors=False)
    place[order] = np.arange(len(order))
    used_at = np.repeat(place, np.diff(matrix.indptr))
    first, last = place.copy(), place.copy()
    np.minimum.at(first, matrix.indices, used_at)
    np.maximum.at(last, matrix.indices, used_at)
    return int(np.cumsum(np.bincount(first, None, size) - np.bincount(last, None, size)).max())


def core_width(size: int, row: Indices, column: Indices, job: Job) -> int:
    """The width of the largest component, once its paths and trees are gone."""
    matrix = csr_array((np.ones(len(row)), (row, column)), shape=(size, size))
    component = csgraph.connected_components(matrix, connection="strong")[1]
    largest = component == np.bincount(component).argmax()
    matrix = matrix[largest][:, largest]
    shares = 1 / (matrix.sum(axis=1) + 1)
    return width(reduced((diags_array(shares) @ matrix).tocsr(), shares, job)[1])


def reduced(matrix: Matrix, leak: Vector, job: Job) -> tuple[list[Layer], Matrix]:
    """Eliminates cheap nodes for as long as a hundredth of them are; gives the core left."""
    layers = []
    while (gone := _independent_cheap_nodes(matrix)).sum() * 100 > len(gone) > _SMALLEST_CORE:
        job.tick("factoring")
        into, onward = matrix[~gone][:, gone], matrix[gone][:, ~gone]
        matrix = matrix[~gone][:, ~gone] + into @ onward
        matrix = (matrix - diags_array(matrix.diagonal())).tocsr()
        leak = leak[~gone] + into @ leak[gone]
        diagonal = leak + matrix.sum(axis=1)
        matrix, leak = (diags_array(1 / diagonal) @ matrix).tocsr(), leak / diagonal
        layers.append(Layer(gone, into, onward, diagonal))
    return layers, matrix


def _independent_cheap_nodes(matrix: Matrix) -> Mask:
    """Nodes whose removal adds few entries, no two of them neighbours."""
    size = matrix.shape[0]
    out_degree = np.diff(matrix.indptr)
    fill = out_degree * np.bincount(matrix.indices, minlength=size)
    rank = fill + np.random.default_rng(0).random(size)
    row, column = np.repeat(np.arange(size), out_degree), matrix.indices
    chosen: Mask = fill <= _CHEAP_FILL
    chosen[np.where(rank[row] > rank[column], row, column)] = False
    return chosen
