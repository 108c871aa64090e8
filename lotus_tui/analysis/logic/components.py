"""Strongly connected components. Small graphs do without SciPy."""

from __future__ import annotations

import numpy as np

from lotus_tui.analysis.logic.graph import Graph
from lotus_tui.model.column import Indices, Mask, indices

SMALL = 100_000
"""Up to this many nodes and edges, plain Python is done before SciPy has been imported."""


def components(graph: Graph) -> Indices:
    """For each node, the number of its component, which is less than the graph's size."""
    if graph.size + len(graph.source) <= SMALL:
        return _by_tarjan(graph)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    entries = np.ones(len(graph.source), np.float64), (graph.source, graph.target)
    matrix = csr_array(entries, shape=(graph.size, graph.size))
    found: Indices = connected_components(matrix, connection="strong")[1]
    return found


def in_terminal_set(graph: Graph, component: Indices) -> Mask:
    """The nodes whose component has no way out."""
    here, there = component[graph.source], component[graph.target]
    return ~graph.nodes(here[here != there])[component]


def _by_tarjan(graph: Graph) -> Indices:
    order, starts = graph.successors.order, graph.successors.starts.tolist()
    targets = (graph.target if order is None else graph.target[order]).tolist()
    component = [-1] * graph.size
    # A node's rank is its place on the stack of open nodes, from 1; `low` is 0 until it is met.
    low = [0] * graph.size
    for root in range(graph.size):
        if low[root]:
            continue
        low[root], open_nodes = 1, [root]
        calls = [(root, 1, iter(targets[starts[root] : starts[root + 1]]))]
        while calls:
            node, rank, onward = calls[-1]
            for child in onward:
                if not low[child]:
                    open_nodes.append(child)
                    low[child] = len(open_nodes)
                    calls.append(
                        (child, low[child], iter(targets[starts[child] : starts[child + 1]]))
                    )
                    break
                if component[child] < 0:
                    low[node] = min(low[node], low[child])
            else:
                calls.pop()
                if low[node] < rank:
                    parent = calls[-1][0]
                    low[parent] = min(low[parent], low[node])
                    continue
                while len(open_nodes) >= rank:
                    component[open_nodes.pop()] = node
    return indices(component)
