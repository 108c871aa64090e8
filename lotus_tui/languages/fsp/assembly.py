"""Turns a successor function into a machine, and a machine into adjacency lists."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from lotus_tui.graphs.explore import explore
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
    described: Callable[[list[int], Machine], Machine],
    alphabet: frozenset[str],
    job: Job,
) -> Machine:
    """The part reachable from `initial`. `described` adds names, given the node of each state."""
    space = explore(initial, lambda node: dict.fromkeys(steps_of(node)), job)
    machine = Machine.generated(
        name,
        np.fromiter(map(kind_of, space.states), np.uint8),
        space.sources,
        Column.of(job.each(space.labels)),
        indices(space.targets),
    )
    machine = described(space.states, machine)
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
