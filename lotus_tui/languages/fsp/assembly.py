"""From a graph held in lists to a machine."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from lotus_tui.model.column import Column, indices
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine

MAX_TRANSITIONS = 10_000_000


def reachable_machine(
    name: str,
    initial: int,
    steps_of: Callable[[int], Iterable[tuple[str, int]]],
    kind_of: Callable[[int], int],
    names_of: Callable[[list[int]], Callable[[int], str]],
    alphabet: frozenset[str],
    job: Job,
) -> Machine:
    """States are numbered breadth-first. `names_of` is given the nodes in that order."""
    nodes, numbers = [initial], {initial: 0}
    sources, actions, targets = [], [], []
    for number, node in enumerate(nodes):
        job.tick()
        for action, target in dict.fromkeys(steps_of(node)):
            if target not in numbers:
                numbers[target] = len(nodes)
                nodes.append(target)
            sources.append(number)
            actions.append(action)
            targets.append(numbers[target])
    machine = Machine.generated(
        name,
        np.fromiter(map(kind_of, nodes), np.uint8),
        indices(sources),
        Column.of(job.each(actions)),
        indices(targets),
        state_name=names_of(nodes),
    )
    return replace(machine, blocked=alphabet.difference(machine.actions.values))


def steps_by_state(machine: Machine, job: Job) -> list[list[tuple[str, int]]]:
    steps: list[list[tuple[str, int]]] = [[] for _ in job.each(range(machine.state_count))]
    columns = machine.source.tolist(), machine.actions, machine.target.tolist()
    for source, action, target in job.each(zip(*columns, strict=True)):
        steps[source].append((action, target))
    return steps


def check_transitions(count: int) -> None:
    if count > MAX_TRANSITIONS:
        raise LimitError(
            f"more than {MAX_TRANSITIONS:,} transitions in one process, which is the limit"
        )
