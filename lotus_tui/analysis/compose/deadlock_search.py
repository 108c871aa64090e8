"""What components can do on their own, which tells much of a product before it is built."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import prod

import numpy as np

from lotus_tui.graphs.arrays import marked
from lotus_tui.graphs.search import search
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.program import Priority, System


def least_states(system: System, job: Job) -> int:
    """A lower bound: the components reach every tuple of the states that each can reach alone."""
    machines = system.components
    if system.priority or any(each.kinds[each.initial] == Kind.ERROR for each in machines):
        return 1
    shared = _shared_actions(machines)

    def reached_alone(machine: Machine) -> int:
        blocked = machine.actions.where(shared.__contains__)
        usable = ~blocked & (machine.kinds != Kind.ERROR)[machine.target]
        return len(search(machine, job, usable).order)

    return prod(map(reached_alone, machines))


def deadlock_shortcut(system: System) -> Priority | None:
    """A priority that leaves fewer states, but every deadlock, and each as near as it was.

    It goes to the actions that one component has to itself and never chooses against another.
    Once on offer, such an action stays so until it is taken. Every run to a deadlock therefore
    takes it, and may as well do so first. That is not true of runs to an error.
    """
    machines = system.components
    if system.priority or any((each.kinds == Kind.ERROR).any() for each in machines):
        return None
    forced = frozenset().union(*map(_never_chosen, machines)) - _shared_actions(machines)
    return Priority(forced, is_high=True) if forced else None


def _shared_actions(machines: Sequence[Machine]) -> frozenset[str]:
    owners = Counter(action for machine in machines for action in machine.alphabet)
    return frozenset(action for action, count in owners.items() if count > 1)


def _never_chosen(machine: Machine) -> frozenset[str]:
    """The actions that no state offers beside another."""
    source, codes = machine.source, machine.actions.codes
    some_code = np.zeros(machine.state_count, codes.dtype)
    some_code[source] = codes
    chooses = marked(machine.state_count, source[some_code[source] != codes])
    return machine.alphabet.difference(machine.actions.take(np.flatnonzero(chooses[source])).used())
