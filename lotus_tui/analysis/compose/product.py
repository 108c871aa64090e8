"""From components to their product: what is refused, what terminates, what is merged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.compose.component_tables import TAU_CODE, ComponentTables
from lotus_tui.analysis.compose.deadlock_search import deadlock_shortcut, least_states
from lotus_tui.analysis.compose.error_origin import Failures, by_action
from lotus_tui.analysis.compose.reachability import Explored, explore
from lotus_tui.analysis.compose.relabel import renamed
from lotus_tui.analysis.compose.state_names import StateNames
from lotus_tui.analysis.compose.state_table import ERROR_KEY, Keys, Packing
from lotus_tui.graphs.arrays import marked, repeated_rows
from lotus_tui.graphs.search import search
from lotus_tui.model.column import Column, Indices, Mask
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.program import System
from lotus_tui.model.run import Run

FEW_STATES = 2_000
"""A search for a fault takes no shortcut before it has expanded this many."""


def compose(machines: Sequence[Machine], name: str, job: Job | None = None) -> Machine:
    """The reachable product of `machines`, its states numbered breadth-first.

    An action needs every component that has it in its alphabet; tau needs only its own.
    A step into any error state goes to the one ERROR state. Stuck tuples in which the components
    have terminated become the one END state. Transitions out of a final state are followed, and
    a tuple of final states that can still move stays a final state of its own.
    """
    return build(System(name, tuple(machines)), job)


def build(system: System, job: Job | None = None, *, first: bool = False) -> Machine:
    """As `compose`, with the system's priority and hiding. `first` is `explore_until_fault`."""
    job = job or Job()
    if first:
        return explore_until_fault(system, job)[1]
    tables = tables_of(system)
    if prod(machine.state_count for machine in system.components) > job.max_states:
        job.check_states(least_states(system, job))
    return _product(system, tables, explore(tables, job), job)


def explore_until_fault(system: System, job: Job | None = None) -> tuple[Run | None, Machine, bool]:
    """A shortest run to a deadlock or error, the part explored, and whether that is everything.

    Each state that was met but not expanded is given a tau loop, so none looks like a deadlock.
    In a large part, a state may also lack steps that would lead to no nearer deadlock.
    """
    job = job or Job()
    shortcut = deadlock_shortcut(system)
    found = _until_fault(system, job, FEW_STATES if shortcut else inf)
    run, _, is_whole = found
    if run or is_whole:
        return found
    run, part, _ = _until_fault(replace(system, priority=shortcut), job)
    return (run, part, False) if run else (None, build(system, job), True)


def _until_fault(system: System, job: Job, enough: float = inf) -> tuple[Run | None, Machine, bool]:
    tables = tables_of(system)
    graph = explore(tables, job, Termination(system.components, tables.packing).has_fault, enough)
    machine = _product(system, tables, _with_frontier_loops(graph), job)
    return _first_fault(machine, job), machine, not graph.unexpanded


def tables_of(system: System) -> ComponentTables:
    _refuse_unsuitable(system.components)
    return ComponentTables(system.components, system.priority)


def assemble(
    system: System,
    tables: ComponentTables,
    graph: Explored,
    kinds: NDArray[np.uint8],
    names: StateNames,
    job: Job,
) -> Machine:
    """The machine for a graph, with the system's hiding."""
    failures: Failures = {}
    for error in np.flatnonzero(kinds == Kind.ERROR).tolist():
        names.name_error(error)
        steps = np.flatnonzero(graph.target == error)
        failures = by_action(tables.actions, graph.action[steps], graph.source[steps])
    actions = Column(graph.action, tables.actions)
    product = Machine.generated(
        system.name, kinds, graph.source, actions, graph.target, state_name=names.state_name
    )
    blocked = frozenset(tables.actions) - {TAU}
    parts = names.parts(product.ids, failures)
    product = replace(product.with_columns(guard=graph.guards), blocked=blocked, parts=parts)
    return renamed(product, dict.fromkeys(system.hidden, (TAU,)), job)


def _product(system: System, tables: ComponentTables, graph: Explored, job: Job) -> Machine:
    kinds, ends = _classify(Termination(system.components, tables.packing), graph)
    end_tuples = graph.keys[ends]
    if len(ends) > 1:
        graph, kinds = _merge_states(graph, ends), np.delete(kinds, ends[1:])
    graph = _without_repeats(graph, kinds, job)
    names = StateNames(system.components, tables.packing, graph.keys)
    if len(ends):
        names.name_end(int(ends[0]), end_tuples)
    return assemble(system, tables, graph, kinds, names, job)


def _with_frontier_loops(graph: Explored) -> Explored:
    count = len(graph.keys)
    frontier = np.arange(count - graph.unexpanded, count, dtype=np.int32)
    frontier = frontier[graph.keys[frontier, 0] != ERROR_KEY]
    source = np.append(graph.source, frontier)
    action = np.append(graph.action, np.full_like(frontier, TAU_CODE))
    guards = Column.constant("", len(source))
    if len(graph.guards.values) > 1:
        unguarded = np.full_like(frontier, graph.guards.values.index(""))
        guards = Column(np.append(graph.guards.codes, unguarded), graph.guards.values)
    return Explored(graph.keys, source, action, np.append(graph.target, frontier), guards)


def _first_fault(product: Machine, job: Job) -> Run | None:
    is_fault = product.kinds != Kind.FINAL
    is_fault[product.source] = False
    return search(product, job).run_to_nearest(is_fault) if is_fault.any() else None


def _refuse_unsuitable(machines: Sequence[Machine]) -> None:
    if not machines:
        raise InputError("there is nothing to compose; choose at least one component")
    for machine in machines:
        if not machine.state_count:
            raise InputError(f"cannot compose {machine.name}: it has no states, so no initial one")
        if machine.is_probabilistic:
            raise InputError(
                f"cannot compose {machine.name}: it has probabilities, and nothing says how likely "
                "each component is to move next; compose a copy without them"
            )


def _classify(termination: Termination, graph: Explored) -> tuple[NDArray[np.uint8], Indices]:
    """The kind of each state, and which states are END."""
    kinds = np.zeros(len(graph.keys), np.uint8)
    kinds[graph.keys[:, 0] == ERROR_KEY] = Kind.ERROR
    finished = termination.finished(graph.keys)
    first_steps = np.searchsorted(graph.source, finished)
    ends = finished[np.searchsorted(graph.source, finished, "right") == first_steps]
    kinds[finished if termination.is_unanimous else ends] = Kind.FINAL
    return kinds, ends


def _merge_states(graph: Explored, stuck: Indices) -> Explored:
    """With the first of the `stuck` states standing for them all."""
    kept = np.ones(len(graph.keys), np.bool_)
    kept[stuck[1:]] = False
    number = np.cumsum(kept, dtype=np.int32) - 1
    number[stuck] = stuck[0]
    return replace(
        graph, keys=graph.keys[kept], source=number[graph.source], target=number[graph.target]
    )


def _without_repeats(graph: Explored, kinds: NDArray[np.uint8], job: Job) -> Explored:
    columns = graph.source, graph.action, graph.target, graph.guards.codes
    repeats = repeated_rows(columns, _may_repeat(graph, kinds), job)
    if not len(repeats):
        return graph
    kept = ~marked(len(graph.source), repeats)
    source, action, target = (column[kept] for column in columns[:3])
    guards = Column.constant("", len(source))
    if len(graph.guards.values) > 1:
        guards = Column(graph.guards.codes[kept], graph.guards.values)
    return Explored(graph.keys, source, action, target, guards)


def _may_repeat(graph: Explored, kinds: NDArray[np.uint8]) -> Mask:
    """Different moves give the same transition only as tau loops, or where things were merged."""
    suspect: Mask = (graph.source == graph.target) & (graph.action == TAU_CODE)
    if kinds.any():
        suspect |= (kinds != Kind.PLAIN)[graph.target]
    return suspect | graph.guards.where(bool)


class Termination:
    """A tuple is finished when every component that has a final state is in one.

    None is if another component has an action outside those components' alphabets.
    """

    def __init__(self, machines: Sequence[Machine], packing: Packing) -> None:
        self._packing = packing
        finals = enumerate(machine.kinds == Kind.FINAL for machine in machines)
        self._finals = {at: is_final for at, is_final in finals if is_final.any()}
        covered = frozenset().union(*(machines[at].alphabet for at in self._finals))
        self._possible = bool(self._finals) and all(each.alphabet <= covered for each in machines)
        self.is_unanimous = len(self._finals) == len(machines)
        """Whether a finished tuple is final even if it can move."""

    def finished(self, keys: Keys) -> Indices:
        """The rows of `keys` that are finished."""
        if not self._possible:
            return np.zeros(0, np.int32)
        rows = np.flatnonzero(keys[:, 0] != ERROR_KEY)
        for at, is_final in self._finals.items():
            rows = rows[is_final[self._packing.field(keys[rows], at)]]
        # In the type of the transitions' columns, or searching those would copy them.
        return rows.astype(np.int32)

    def is_finished(self, key: int) -> bool:
        if not self._possible or key == ERROR_KEY:
            return False
        shifts, masks = self._packing.shifts, self._packing.masks
        return all(final[key >> shifts[at] & masks[at]] for at, final in self._finals.items())

    def has_fault(self, stuck: Keys) -> bool:
        """Whether any of these states with no way out is a deadlock or the error."""
        return len(self.finished(stuck)) < len(stuck)
