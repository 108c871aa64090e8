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
from lotus_tui.model.transitions import Origin

MAX_TRANSITIONS = 10_000_000

Step = tuple[str, int, Origin | None]
"""An action, a target, and where they were written."""


def reachable_machine(
    name: str,
    initial: int,
    steps_of: Callable[[int], Iterable[Step]],
    kind_of: Callable[[int], int],
    described: Callable[[list[int], Machine], Machine],
    alphabet: frozenset[str],
    job: Job,
) -> Machine:
    """The part reachable from `initial`. `described` adds names, given the node of each state."""
    origins: list[Origin | None] = []

    def distinct_steps(node: int) -> Iterable[tuple[str, int]]:
        first: dict[tuple[str, int], Origin | None] = {}
        for action, target, origin in steps_of(node):
            first.setdefault((action, target), origin)
        origins.extend(first.values())
        return first

    space = explore(initial, distinct_steps, job)
    machine = Machine.generated(
        name,
        np.fromiter(map(kind_of, space.states), np.uint8),
        space.sources,
        Column.of(job.each(space.labels)),
        indices(space.targets),
    )
    machine = described(space.states, machine.with_columns(origin=Column.of(job.each(origins))))
    return replace(machine, blocked=alphabet.difference(machine.actions.values))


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
