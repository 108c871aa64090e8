"""The search for a deadlock or error that stops at the first, with partial-order reduction."""

from __future__ import annotations

from dataclasses import replace
from math import inf

import numpy as np

from lotus_tui.analysis.compose.product import (
    Termination,
    as_machine,
    build,
    shared_actions,
    tables_of,
)
from lotus_tui.analysis.compose.reachability import Explored, explore
from lotus_tui.analysis.compose.state_table import ERROR_KEY
from lotus_tui.graphs.arrays import marked
from lotus_tui.graphs.search import search
from lotus_tui.model.column import Column
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.program import Priority, System
from lotus_tui.model.run import Run
from lotus_tui.model.transitions import Transitions

FEW_STATES = 2_000
"""The search applies no reduction before it has expanded this many states."""


def explore_until_fault(system: System, job: Job | None = None) -> tuple[Run | None, Machine, bool]:
    """A shortest run to a deadlock or error, the part explored, and whether that is everything.

    Each state that was met but not expanded is given a tau loop, so none looks like a deadlock.
    In a large part, a state may also lack steps that would lead to no nearer deadlock.
    """
    job = job or Job()
    reduction = partial_order_reduction(system)
    found = _until_fault(system, job, FEW_STATES if reduction else inf)
    run, _, is_whole = found
    if run or is_whole:
        return found
    run, part, _ = _until_fault(replace(system, priority=reduction), job)
    return (run, part, False) if run else (None, build(system, job), True)


def _until_fault(system: System, job: Job, enough: float = inf) -> tuple[Run | None, Machine, bool]:
    tables = tables_of(system)
    explored = explore(
        tables, job, Termination(system.components, tables.packing).has_fault, enough
    )
    machine = as_machine(system, tables, _with_frontier_loops(explored), job)
    return _first_fault(machine, job), machine, not explored.unexpanded


def _first_fault(product: Machine, job: Job) -> Run | None:
    is_fault = product.kinds != Kind.FINAL
    is_fault[product.source] = False
    return search(product, job).run_to_nearest(is_fault) if is_fault.any() else None


def _with_frontier_loops(explored: Explored) -> Explored:
    count = len(explored.keys)
    frontier = np.arange(count - explored.unexpanded, count, dtype=np.int32)
    frontier = frontier[explored.keys[frontier, 0] != ERROR_KEY]
    loops = Transitions(frontier, Column.constant(TAU, len(frontier)), frontier)
    return Explored(explored.keys, explored.transitions.append(loops))


def partial_order_reduction(system: System) -> Priority | None:
    """A priority that leaves fewer states but keeps every deadlock at its distance, if one exists.

    It prefers actions that belong to one component and are never in a choice with another action.
    Once enabled, such an action stays so until it is taken. Every run to a deadlock therefore takes
    it, and may as well do so first. That is not true of runs to an error.
    """
    machines = system.components
    if system.priority or any((each.kinds == Kind.ERROR).any() for each in machines):
        return None
    forced = frozenset().union(*map(_never_chosen, machines)) - shared_actions(machines)
    return Priority(forced, is_high=True) if forced else None


def _never_chosen(machine: Machine) -> frozenset[str]:
    """The actions that no state offers beside another."""
    source, codes = machine.source, machine.actions.codes
    some_code = np.zeros(machine.state_count, codes.dtype)
    some_code[source] = codes
    chooses = marked(machine.state_count, source[some_code[source] != codes])
    return machine.alphabet.difference(machine.actions.take(np.flatnonzero(chooses[source])).used())
