"""Turns a list of transitions into a machine, and a machine into adjacency lists."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lotus_tui.graphs.arrays import distinct_rows
from lotus_tui.graphs.digraph import Digraph
from lotus_tui.graphs.search import search
from lotus_tui.model.column import Column, Indices, indices
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.transitions import Origin

MAX_TRANSITIONS = 10_000_000

T = TypeVar("T", bound=Hashable)
Row = tuple[int, str, int, Origin | None]
"""A source, and a step from it."""
Step = tuple[str, int, Origin | None]
"""An action, a target, and where they were written."""


def reachable_machine(
    name: str,
    steps: Sequence[Row],
    initial: int,
    kinds: NDArray[np.uint8],
    meaning: Indices,
    job: Job,
) -> tuple[Machine, Indices]:
    """The part reachable from `initial`, breadth-first, and the node of each of its states.

    A step to node `n` goes to `meaning[n]`. The actions of the other parts are blocked.
    """
    source, target = (indices(map(itemgetter(at), job.each(steps))) for at in (0, 2))
    target = meaning[target]
    actions = _column(list(map(itemgetter(1), steps)), job)
    rows = np.sort(distinct_rows(source, actions.codes, target))
    rows = rows[np.argsort(source[rows], kind="stable")]
    tree = search(Digraph(len(kinds), source[rows], target[rows]), job, start=initial)
    nodes = tree.order
    job.check_states(len(nodes))
    state_of = np.full(len(kinds), -1, np.int32)
    state_of[nodes] = np.arange(len(nodes))
    rows = rows[tree.reached[source[rows]]]
    rows = rows[np.argsort(state_of[source[rows]], kind="stable")]
    used = _by_first_use(actions.take(rows))
    machine = Machine.generated(
        name, kinds[nodes], state_of[source[rows]], used, state_of[target[rows]]
    ).with_columns(origin=_column(list(map(itemgetter(3), steps)), job).take(rows))
    return replace(machine, blocked=frozenset(actions.values) - {TAU, *used.values}), nodes


def _column(rows: Sequence[T], job: Job) -> Column[T]:
    """As `Column.of`, with no Python loop over the rows."""
    codes = {value: code for code, value in enumerate(dict.fromkeys(job.each(rows)))}
    return Column(indices(map(codes.__getitem__, job.each(rows))), tuple(codes))


def _by_first_use(column: Column[T]) -> Column[T]:
    """With only the values that it uses, in the order of its rows."""
    codes, firsts = np.unique(column.codes, return_index=True)
    codes = codes[np.argsort(firsts)]
    new = np.zeros(len(column.values), np.int32)
    new[codes] = np.arange(len(codes))
    return Column(new[column.codes], tuple(map(column.values.__getitem__, codes.tolist())))


def steps_by_state(machine: Machine, job: Job) -> list[list[Step]]:
    steps: list[list[Step]] = [[] for _ in job.each(range(machine.state_count))]
    rows = zip(machine.actions, machine.target.tolist(), machine.origins, strict=True)
    for source, step in job.each(zip(machine.source.tolist(), rows, strict=True)):
        steps[source].append(step)
    return steps


def check_transitions(count: int) -> None:
    if count > MAX_TRANSITIONS:
        raise LimitError(
            f"more than {MAX_TRANSITIONS:,} transitions in one process, which is the limit"
        )
