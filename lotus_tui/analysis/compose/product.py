"""From components to their product: what is refused, what terminates, what is merged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.arrays import distinct_rows
from lotus_tui.analysis.compose.explore import Graph, explore
from lotus_tui.analysis.compose.moves import TAU_CODE, Moves
from lotus_tui.analysis.compose.naming import Naming
from lotus_tui.analysis.compose.packing import ERROR_KEY, Keys, Packing
from lotus_tui.model.column import Column, Indices, Mask
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine


def compose(machines: Sequence[Machine], name: str, job: Job | None = None) -> Machine:
    """The reachable product of `machines`, its states numbered breadth-first.

    An action needs every component that has it in its alphabet; tau needs only its own.
    A step into any error state goes to the one ERROR state. Stuck tuples in which the components
    have terminated become the one END state. Transitions out of a final state are followed, and
    a tuple of final states that can still move stays a final state of its own.
    """
    machines = tuple(machines)
    _refuse_unsuitable(machines)
    moves = Moves(machines)
    graph = explore(moves, job or Job())
    kinds, ends = _classify(machines, moves.packing, graph)
    end_tuples = graph.keys[ends]
    if len(ends) > 1:
        graph, kinds = _merge_states(graph, ends), np.delete(kinds, ends[1:])
    graph = _without_repeats(graph, kinds)

    naming = Naming(machines, moves.packing, graph.keys)
    if len(ends):
        naming.name_end(int(ends[0]), end_tuples)
    for error in np.flatnonzero(kinds == Kind.ERROR).tolist():
        naming.name_error(error)
    actions = Column(graph.action, moves.actions)
    product = Machine.generated(
        name, kinds, graph.source, actions, graph.target, state_name=naming.state_name
    )
    blocked = frozenset().union(*(machine.alphabet for machine in machines))
    return replace(product, guards=graph.guards, blocked=blocked, parts=naming.parts(product.ids))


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


def _classify(
    machines: Sequence[Machine], packing: Packing, graph: Graph
) -> tuple[NDArray[np.uint8], Indices]:
    """The kind of each state, and which states are END."""
    kinds = np.zeros(len(graph.keys), np.uint8)
    kinds[graph.keys[:, 0] == ERROR_KEY] = Kind.ERROR
    finished = _finished(machines, packing, graph.keys, np.flatnonzero(kinds == Kind.PLAIN))
    first_steps = np.searchsorted(graph.source, finished)
    ends = finished[np.searchsorted(graph.source, finished, "right") == first_steps]
    kinds[finished if all(map(_can_end, machines)) else ends] = Kind.FINAL
    return kinds, ends


def _can_end(machine: Machine) -> bool:
    return bool((machine.kinds == Kind.FINAL).any())


def _finished(
    machines: Sequence[Machine], packing: Packing, keys: Keys, states: Indices
) -> Indices:
    """Those of `states` in which every component that has a final state is in one.

    There are none if another component has an action outside those components' alphabets.
    """
    ending = {at: machine for at, machine in enumerate(machines) if _can_end(machine)}
    covered = frozenset().union(*(machine.alphabet for machine in ending.values()))
    if not ending or not all(machine.alphabet <= covered for machine in machines):
        states = states[:0]
    for at, machine in ending.items():
        states = states[machine.kinds[packing.field(keys[states], at)] == Kind.FINAL]
    # In the type of the transitions' columns, or searching those would copy them.
    return states.astype(np.int32)


def _merge_states(graph: Graph, stuck: Indices) -> Graph:
    """With the first of the `stuck` states standing for them all."""
    kept = np.ones(len(graph.keys), np.bool_)
    kept[stuck[1:]] = False
    number = np.cumsum(kept, dtype=np.int32) - 1
    number[stuck] = stuck[0]
    return replace(
        graph, keys=graph.keys[kept], source=number[graph.source], target=number[graph.target]
    )


def _without_repeats(graph: Graph, kinds: NDArray[np.uint8]) -> Graph:
    suspects = np.flatnonzero(_may_repeat(graph, kinds))
    columns = graph.source, graph.action, graph.target, graph.guards.codes
    distinct = distinct_rows(*(column[suspects] for column in columns))
    if len(distinct) == len(suspects):
        return graph
    kept = np.ones(len(graph.source), np.bool_)
    kept[np.delete(suspects, distinct)] = False
    source, action, target = (column[kept] for column in columns[:3])
    guards = Column.constant("", len(source))
    if len(graph.guards.values) > 1:
        guards = Column(graph.guards.codes[kept], graph.guards.values)
    return Graph(graph.keys, source, action, target, guards)


def _may_repeat(graph: Graph, kinds: NDArray[np.uint8]) -> Mask:
    """Different moves give the same transition only as tau loops, or where things were merged."""
    suspect: Mask = (graph.source == graph.target) & (graph.action == TAU_CODE)
    if kinds.any():
        suspect |= (kinds != Kind.PLAIN)[graph.target]
    return suspect | graph.guards.where(bool)
