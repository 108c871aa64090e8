"""Weak bisimulation: strong bisimulation once every weak move is a transition."""

from __future__ import annotations

import numpy as np

from lotus_tui.analysis.equivalence.branching import branching_classes
from lotus_tui.analysis.equivalence.graph import SILENT, Graph
from lotus_tui.analysis.equivalence.strong import strong_classes
from lotus_tui.analysis.equivalence.subsets import closure, visible_moves
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job


def weak_classes(graph: Graph, job: Job) -> Indices:
    finer = branching_classes(graph, job)
    small = graph.quotient(finer, keep_silent_loops=False)
    if not np.any(small.action == SILENT):
        return finer
    rows = []
    for state in range(small.size):
        job.tick()
        near = closure(small, [state])
        for action, targets in [(SILENT, near), *visible_moves(small, near).items()]:
            rows += [(state, action, target) for target in closure(small, targets)]
    return strong_classes(Graph.of(small.kinds, *np.array(rows).T), job)[finer]
