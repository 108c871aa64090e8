"""Strongly connected components."""

from __future__ import annotations

import numpy as np

from lotus_tui.analysis.equivalence.graph import Graph
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job

_DONE = 1 << 62


def components(graph: Graph, usable: Mask, job: Job) -> Indices:
    """Each state's component, numbered so that no `usable` transition leads to a higher one.

    This is Tarjan's search, with its own stack so that a deep graph needs no recursion.
    """
    targets = graph.neighbours(usable)
    low, component = [0] * graph.size, [0] * graph.size
    count = 0
    for root in range(graph.size):
        if low[root]:
            continue
        low[root], open_states, path = 1, [root], [(root, 1, iter(targets[root]))]
        while path:
            state, height, untried = path[-1]
            for target in untried:
                if not low[target]:
                    open_states.append(target)
                    low[target] = len(open_states)
                    path.append((target, len(open_states), iter(targets[target])))
                    break
                low[state] = min(low[state], low[target])
            else:
                path.pop()
                if low[state] < height:
                    low[path[-1][0]] = min(low[path[-1][0]], low[state])
                    continue
                while len(open_states) >= height:
                    member = open_states.pop()
                    low[member], component[member] = _DONE, count
                count += 1
                if not count % 4096:
                    job.tick()
    return np.array(component, np.int64)
