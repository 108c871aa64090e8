"""Strong bisimulation."""

from __future__ import annotations

from lotus_tui.analysis.equivalence.branching import branching_classes
from lotus_tui.analysis.equivalence.graph import Graph
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job


def strong_classes(graph: Graph, job: Job) -> Indices:
    # With no silent action, the two bisimulations are the same.
    return branching_classes(Graph(graph.kinds, graph.source, graph.action + 1, graph.target), job)
