"""The subset construction: the states that a machine may be in after each trace."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from lotus_tui.analysis.equivalence.graph import SILENT, Graph
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind
from lotus_tui.model.text import counted

Subset = tuple[int, ...]

_MEMBERS_PER_STATE = 10
"""A subset may be huge, so the state limit also bounds their members: this many for each state."""


def closure(graph: Graph, states: Iterable[int]) -> Subset:
    """`states`, and all that silent steps lead to."""
    silent_targets, seen = graph.silent_targets, set(states)
    found = list(seen)
    for state in found:
        for target in silent_targets[state]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return tuple(sorted(found))


def visible_moves(graph: Graph, states: Iterable[int]) -> dict[int, list[int]]:
    moves, targets = graph.moves, defaultdict(list)
    for state in states:
        for action, target in moves[state]:
            if action != SILENT:
                targets[action].append(target)
    return targets


def check_members(count: int, job: Job) -> None:
    if count > _MEMBERS_PER_STATE * job.max_states:
        raise LimitError(
            "following every trace takes more room than the state limit allows; "
            "raise it with --max-states"
        )


def subset_graph(
    graph: Graph, kind_of: Callable[[Subset], int], job: Job, *, errors_stop: bool
) -> tuple[Graph, list[Subset]]:
    """A graph without choice or silent steps that has the traces of state 0, and its subsets."""
    subsets = [closure(graph, [0])]
    numbers = {subsets[0]: 0}
    kinds, rows, members = [], array("q"), 0
    for number, subset in enumerate(subsets):
        members += len(subset)
        job.tick("" if number % 1024 else counted(len(subsets), "subset"))
        job.check_states(len(subsets))
        check_members(members, job)
        kinds.append(kind_of(subset))
        if errors_stop and kinds[-1] == Kind.ERROR:
            continue
        for action, targets in sorted(visible_moves(graph, subset).items()):
            after = closure(graph, targets)
            if numbers.setdefault(after, len(subsets)) == len(subsets):
                subsets.append(after)
            rows.extend((number, action, numbers[after]))
    source, action_column, target = np.array(rows, np.int64).reshape(-1, 3).T
    return Graph.of(np.array(kinds, np.uint8), source, action_column, target), subsets
