"""A chart as a machine, so that every other analysis applies to it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lotus_tui.model.chart import Chart, Delivery
from lotus_tui.model.column import Column, Indices, indices
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import MAX_STATES, Job
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.scenarios.space import explore
from lotus_tui.scenarios.trace_dfa import COMPLETE, Graph, product_size

_TRANSITIONS_FOR_EACH_STATE = 4


def to_machine(
    chart: Chart, delivery: Delivery, loops: int | None = None, job: Job | None = None
) -> Machine:
    """The smallest deterministic one. Complete ends are final; a deadlock is a plain dead end."""
    job = job or Job()
    space = explore(chart, delivery, loops, job)
    _check_size(space.graphs, job)
    final = np.ones(1, np.bool_)
    rows: Indices = np.zeros((0, 3), np.int32)
    for graph in space.graphs:
        job.tick()
        rows = _side_by_side(rows, len(final), _rows(graph, job), len(graph.edges))
        final = np.outer(final, [tag == COMPLETE for tag in reversed(graph.ends)]).ravel()
    source, steps, target = rows[np.argsort(rows[:, 0], kind="stable")].T.copy()
    kinds = np.where(final, Kind.FINAL, Kind.PLAIN).astype(np.uint8)
    return Machine.generated(chart.name, kinds, source, Column(steps, tuple(space.labels)), target)


def _check_size(graphs: Sequence[Graph], job: Job) -> None:
    states, transitions = product_size(graphs)
    job.check_states(states)
    most = _TRANSITIONS_FOR_EACH_STATE * max(job.max_states, MAX_STATES)
    if transitions > most:
        raise LimitError(
            f"more than {most:,} transitions, which is the limit for a chart's machine; "
            "raise it with --max-states"
        )


def _rows(graph: Graph, job: Job) -> Indices:
    """Source, step and target, numbered so that the first state is 0."""
    root = graph.root
    return indices(
        cell
        for source, edges in enumerate(job.each(graph.edges))
        for step, target in edges
        for cell in (root - source, step, root - target)
    ).reshape(-1, 3)


def _side_by_side(left: Indices, left_states: int, right: Indices, right_states: int) -> Indices:
    """The transitions of the product, whose state (l, r) is `l * right_states + r`."""
    ends = np.array([1, 0, 1], np.int32)
    scaled = left * np.array([right_states, 1, right_states], np.int32)
    left_moves = scaled[:, None] + np.arange(right_states, dtype=np.int32)[:, None] * ends
    offsets = np.arange(left_states, dtype=np.int32) * right_states
    right_moves = right[:, None] + offsets[:, None] * ends
    return np.concatenate([left_moves.reshape(-1, 3), right_moves.reshape(-1, 3)])
