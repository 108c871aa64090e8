"""What `deterministic`, `minimal` and `property` do to a finished machine."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from lotus_tui.analysis.operators import as_property
from lotus_tui.graphs.digraph import Digraph, neighbours
from lotus_tui.graphs.explore import Search
from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.assembly import (
    Step,
    check_transitions,
    reachable_machine,
    steps_by_state,
)
from lotus_tui.model.column import Column, indices
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.transitions import Origin


def modified(
    machine: Machine, definition: syntax.Primitive | syntax.Composite, job: Job
) -> Machine:
    name, modifiers, written = machine.name, definition.modifiers, machine
    is_composite = isinstance(definition, syntax.Composite)
    if "deterministic" in modifiers or (is_composite and "property" in modifiers):
        from lotus_tui.analysis.equivalence import determinise, minimise

        machine = minimise(determinise(machine, job), "strong", job)
    elif "minimal" in modifiers:
        from lotus_tui.analysis.equivalence import minimise

        machine = minimise(
            _without_tau_states(machine, job) if is_composite else machine, "weak", job
        )
    if machine is not written and not is_composite:
        machine = _with_origins(machine, written, job)
    machine = replace(machine, name=name)
    return as_property(machine, job) if "property" in modifiers else machine


def _with_origins(reduced: Machine, written: Machine, job: Job) -> Machine:
    """Each transition takes the origin of one with its action, and its source's name if it can."""
    origins: dict[object, Origin | None] = {}
    for step in job.each(written.transitions):
        origins.setdefault((written.names[step.source], step.action), step.origin)
        origins.setdefault(step.action, step.origin)
    keys = ((reduced.names[step.source], step.action) for step in job.each(reduced.transitions))
    return reduced.with_columns(origin=Column.of(origins.get(k, origins.get(k[1])) for k in keys))


def _without_tau_states(machine: Machine, job: Job) -> Machine:
    """Without the states that offer only tau: a step into one goes on to wherever it leads."""
    if TAU not in machine.actions.used():
        return machine
    steps = steps_by_state(machine, job)
    silent = _silent_states(steps, machine.initial, job)
    if not silent:
        return machine
    entries = Counter(
        target
        for state, own in enumerate(job.each(steps))
        if state not in silent
        for _, target, _ in own
    )
    exits = _exits_of(entries, silent, machine.state_count, job)
    rows = [
        (state, action, end, origin)
        for state, own in enumerate(job.each(steps))
        if state not in silent
        for action, target, origin in own
        for end in exits.get(target, (target,))
    ]
    same = np.arange(machine.state_count, dtype=np.int32)
    new, states = reachable_machine(machine.name, rows, machine.initial, machine.kinds, same, job)
    blocked = machine.alphabet.difference(new.actions.values)
    return replace(new, names=machine.names.take(states), blocked=blocked)


def _silent_states(steps: list[list[Step]], initial: int, job: Job) -> dict[int, list[int]]:
    """The states to bypass, with their successors. Those caught in a cycle of tau must stay."""
    silent = {
        state: [target for _, target, _ in own]
        for state, own in enumerate(job.each(steps))
        if own and state != initial and all(action == TAU for action, _, _ in own)
    }
    incoming: dict[int, list[tuple[str, int]]] = {}
    for state, targets in job.each(silent.items()):
        for target in targets:
            incoming.setdefault(target, []).append((TAU, state))
    exits = (state for state in incoming if state not in silent)
    backwards = Search(exits, lambda state: incoming.get(state, ()), job)
    return {state: silent[state] for state in backwards if state in silent}


def _exits_of(
    entries: Counter[int], silent: dict[int, list[int]], size: int, job: Job
) -> dict[int, list[int]]:
    """Where each silent state that is entered leads. Those on one cycle share the answer."""
    sources = indices(state for state, own in job.each(silent.items()) for _ in own)
    targets = indices(target for own in job.each(silent.values()) for target in own)
    component = Digraph(size, sources, targets).strong_components(job)
    leaving = component[sources] != component[targets]
    onward = neighbours(size, component[sources[leaving]], targets[leaving])
    number: list[int] = component.tolist()
    exits, transitions = {}, 0
    found: dict[int, list[int]] = {}
    # Lower components first, so that those which lead to them can use what was found.
    for state in sorted(entries.keys() & silent.keys(), key=number.__getitem__):
        job.tick()
        if (own := number[state]) not in found:
            reached = _reached(own, onward, number, job)
            found[own] = onward[own] = sorted(reached.difference(silent))
        exits[state] = found[own]
        check_transitions(transitions := transitions + entries[state] * len(found[own]))
    return exits


def _reached(start: int, onward: list[list[int]], component: list[int], job: Job) -> set[int]:
    """A state of each component that `start` leads to."""
    found: dict[int, int] = {}
    pending = list(onward[start])
    for state in job.each(pending):
        if component[state] not in found:
            found[component[state]] = state
            pending += onward[component[state]]
    return set(found.values())
