"""Edits of a machine. Each returns a new machine and leaves the old one as it was."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from lotus_tui.model.column import Column, Indices
from lotus_tui.model.errors import EditError
from lotus_tui.model.machine import Group, Kind, Look, Machine, State
from lotus_tui.model.transitions import Transition, Transitions

COLOURS = ("red", "orange", "yellow", "green", "cyan", "blue", "magenta", "grey", "white")


def next_id(machine: Machine) -> int:
    """An id that no state or group has."""
    return max([int(machine.ids.max(initial=-1)), *(group.id for group in machine.groups)]) + 1


def next_state_name(machine: Machine) -> str:
    """The lowest number that names no state."""
    taken = {*machine.names, *(group.name for group in machine.groups)}
    return next(name for name in map(str, count()) if name not in taken)


def add_state(machine: Machine, state: State | None = None) -> Machine:
    """With one more state, numbered last. The first state of a machine is its initial one."""
    state = state or State(next_state_name(machine))
    check_name(machine, state.name)
    return replace(
        machine,
        ids=np.append(machine.ids, next_id(machine)),
        kinds=np.append(machine.kinds, np.uint8(state.kind)),
        names=machine.names.appended(state.name),
        looks=machine.looks.appended(state.look),
        parts=tuple(replace(part, states=part.states.appended("")) for part in machine.parts),
    )


def rename_state(machine: Machine, state: int, name: str) -> Machine:
    if name == machine.names[state]:
        return machine
    check_name(machine, name)
    return replace(machine, names=machine.names.changed(state, name))


def set_kind(machine: Machine, state: int | Sequence[int], kind: Kind) -> Machine:
    if np.all(machine.kinds[state] == kind):
        return machine
    kinds = machine.kinds.copy()
    kinds[state] = kind
    return replace(machine, kinds=kinds)


def set_initial(machine: Machine, state: int) -> Machine:
    return machine if state == machine.initial else replace(machine, initial=state)


def set_colour(machine: Machine, state: int | Sequence[int], colour: str | None) -> Machine:
    colour, states = colour.lower() if colour else None, np.atleast_1d(state)
    old = machine.looks.take(states)
    if all(look.colour == colour for look in old.used()):
        return machine
    if colour and colour not in COLOURS and not re.fullmatch(r"#[0-9a-f]{6}", colour):
        raise EditError(f"{colour!r} is not a colour; use #rrggbb or {', '.join(COLOURS)}")
    rows = np.arange(machine.state_count)
    rows[states] = machine.state_count + np.arange(len(states))
    coloured = Column.of(replace(look, colour=colour) for look in old)
    return replace(machine, looks=machine.looks.joined(coloured).take(rows))


def place(machine: Machine, cells: Mapping[int, tuple[int, int]], *, anew: bool = False) -> Machine:
    """With the states and groups of these ids at these cells of the picture.

    `anew` drops the Java tool's positions, so that it too will show the new arrangement.
    """

    def placed(look: Look, key: int) -> Look:
        cell = cells.get(key, look.cell)
        return replace(look, cell=cell, position=None if anew else look.position)

    return replace(
        machine,
        looks=Column.of(map(placed, machine.looks, machine.ids.tolist())),
        groups=tuple(replace(group, look=placed(group.look, group.id)) for group in machine.groups),
    )


def add_transition(machine: Machine, transition: Transition) -> Machine:
    """With one more transition, numbered last."""
    check_can_leave(machine, transition.source)
    _check_exists(machine, transition.target)
    return replace(machine, transitions=machine.transitions.append(Transitions.of([transition])))


def change_transition(machine: Machine, number: int, transition: Transition) -> Machine:
    old = machine.transitions[number]
    if transition == old:
        return machine
    if transition.source != old.source:
        check_can_leave(machine, transition.source)
    _check_exists(machine, transition.target)
    changed = machine.transitions.changed(number, replace(transition, extras=old.extras))
    return replace(machine, transitions=changed)


def remove_transitions(machine: Machine, numbers: Collection[int]) -> Machine:
    return with_transitions(machine, np.delete(np.arange(machine.transition_count), list(numbers)))


def remove_states(machine: Machine, states: Collection[int]) -> Machine:
    """Without these states and their transitions. If the initial one goes, the first takes over."""
    stays = np.ones(machine.state_count, np.bool_)
    stays[list(states)] = False
    kept = np.flatnonzero(stays)
    renumbered = (np.cumsum(stays) - 1).astype(np.int32)
    pruned = machine.transitions.take(np.flatnonzero(stays[machine.source] & stays[machine.target]))
    looks = machine.looks.take(kept)
    return replace(
        machine,
        initial=int(renumbered[machine.initial]) if len(kept) and stays[machine.initial] else 0,
        ids=machine.ids[kept],
        kinds=machine.kinds[kept],
        names=machine.names.take(kept),
        looks=looks,
        transitions=pruned.with_columns(
            source=renumbered[pruned.source], target=renumbered[pruned.target]
        ),
        groups=_nonempty_groups(machine.groups, looks),
        labels=tuple(
            replace(label, ids=np.intersect1d(label.ids, machine.ids[kept]))
            for label in machine.labels
        ),
        state_costs=tuple(each.among(machine.ids[kept]) for each in machine.state_costs),
        parts=tuple(replace(part, states=part.states.take(kept)) for part in machine.parts),
    )


def check_can_leave(machine: Machine, state: int) -> None:
    """Refuse a new transition out of a final or error state."""
    _check_exists(machine, state)
    if (kind := Kind(machine.kinds[state])) is not Kind.PLAIN:
        article = "an error" if kind is Kind.ERROR else "a final"
        raise EditError(f"{machine.names[state]} is {article} state, so nothing can leave it")


def _check_exists(machine: Machine, state: int) -> None:
    if not 0 <= state < machine.state_count:
        raise EditError(f"{machine.name} has no state number {state}")


def check_name(machine: Machine, name: str) -> None:
    if not name.strip():
        raise EditError("a state needs a name")
    if name in machine.names or any(group.name == name for group in machine.groups):
        raise EditError(f"there is already a state named {name!r}")


def with_transitions(machine: Machine, kept: Indices) -> Machine:
    return replace(machine, transitions=machine.transitions.take(kept))


def _nonempty_groups(groups: tuple[Group, ...], looks: Column[Look]) -> tuple[Group, ...]:
    """The groups that still hold a state, at any depth."""
    parents = {group.id: group.look.group for group in groups}
    inhabited: set[int] = set()
    for look in looks.used() if groups else ():
        group = look.group
        while group is not None and group not in inhabited:
            inhabited.add(group)
            group = parents[group]
    return tuple(group for group in groups if group.id in inhabited)
