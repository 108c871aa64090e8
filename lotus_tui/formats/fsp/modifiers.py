"""What `deterministic`, `minimal` and `property` do to a finished machine."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from lotus_tui.analysis.pacing import paced
from lotus_tui.analysis.reshaping import as_property
from lotus_tui.formats.fsp import syntax
from lotus_tui.formats.fsp.assembly import check_transitions, reachable_machine, steps_by_state
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Machine


def modified(
    machine: Machine, definition: syntax.Primitive | syntax.Composite, job: Job
) -> Machine:
    name, modifiers = machine.name, definition.modifiers
    is_composite = isinstance(definition, syntax.Composite)
    if "deterministic" in modifiers or (is_composite and "property" in modifiers):
        from lotus_tui.analysis.equivalence import determinise, minimise

        machine = minimise(determinise(machine, job), "strong", job)
    elif "minimal" in modifiers:
        from lotus_tui.analysis.equivalence import minimise

        machine = minimise(_bypassed(machine, job) if is_composite else machine, "weak", job)
    machine = replace(machine, name=name)
    return as_property(machine, job) if "property" in modifiers else machine


def _bypassed(machine: Machine, job: Job) -> Machine:
    """Without the states that offer only tau: a step into one goes on to wherever it leads."""
    if TAU not in machine.actions.used():
        return machine
    steps = steps_by_state(machine, job)
    silent = _silent_states(steps, machine.initial, job)
    if not silent:
        return machine
    entries = Counter(
        target
        for state, own in enumerate(paced(steps, job))
        if state not in silent
        for _, target in own
    )
    exits: dict[int, list[int]] = {}
    transitions = 0
    # Later states first, so that earlier ones can use what was found for them.
    for state in sorted(entries.keys() & silent.keys(), reverse=True):
        exits[state] = _exits(state, silent, exits, job)
        check_transitions(transitions := transitions + entries[state] * len(exits[state]))
    return reachable_machine(
        machine.name,
        machine.initial,
        lambda state: [(act, end) for act, to in steps[state] for end in exits.get(to, (to,))],
        machine.kinds.tolist().__getitem__,
        lambda states: lambda number: machine.names[states[number]],
        machine.alphabet,
        job,
    )


def _silent_states(
    steps: list[list[tuple[str, int]]], initial: int, job: Job
) -> dict[int, list[int]]:
    """The states to bypass, with their successors. Those caught in a cycle of tau must stay."""
    silent = {
        state: [target for _, target in own]
        for state, own in enumerate(paced(steps, job))
        if own and state != initial and all(action == TAU for action, _ in own)
    }
    sources: dict[int, list[int]] = {}
    for state, targets in paced(silent.items(), job):
        for target in targets:
            sources.setdefault(target, []).append(state)
    escaping: dict[int, list[int]] = {}
    pending = [state for state in sources if state not in silent]
    for target in paced(pending, job):
        for state in sources.get(target, ()):
            if state not in escaping:
                escaping[state] = silent[state]
                pending.append(state)
    return escaping


def _exits(
    start: int, silent: dict[int, list[int]], known: dict[int, list[int]], job: Job
) -> list[int]:
    seen, pending = {start}, [start]
    job.tick()
    for state in paced(pending, job):
        onward = known[state] if state in known else silent.get(state, [])
        for target in onward:
            if target not in seen:
                seen.add(target)
                pending.append(target)
    return sorted(state for state in seen if state not in silent)
