"""Finds which components a run to ERROR violates.

A product has only one ERROR state, so each of its parts records the states and actions on which it
fails.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lotus_tui.model.column import Indices, indices
from lotus_tui.model.completion import Completion
from lotus_tui.model.machine import TAU, Kind, Machine, Part, Provenance, Shared
from lotus_tui.model.program import System
from lotus_tui.model.run import Run

Failures = Mapping[str, Indices]
"""For each action, the states in which it leads to an error."""


@dataclass(frozen=True, eq=False)
class FalliblePart(Part):
    failures: Failures
    """States are given by their codes in `states`, which outlive renumbering."""


def violated(subject: System | Machine, run: Run) -> list[str]:
    """The names of the components that the run's last transition takes to an error.

    Empty if the run ends in no error. A machine with no record of its components is named itself.
    """
    machine = run.machine
    if machine.kinds[run.end] != Kind.ERROR:
        return []
    names: list[str] = []
    if run.steps and shows_parts(machine):
        step = machine.transitions[run.steps[-1]]
        names = [
            part.name
            for part in machine.parts
            if isinstance(part, FalliblePart)
            and part.states.codes[step.source] in part.failures.get(step.action, ())
        ]
    elif isinstance(subject, System):
        names = [each.name for each in subject.components if each.kinds[each.initial] == Kind.ERROR]
    return names or [subject.name]


def shows_parts(machine: Machine) -> bool:
    """Whether errors are traced to its parts. A property counts as one whole component."""
    return bool(machine.parts) and not machine.is_property


def failures_of_parts(machine: Machine) -> list[Failures]:
    """The failures, by state number, of each part that `machine` brings to a product."""
    if shows_parts(machine):
        return [_by_state(part) for part in machine.parts]
    if not (machine.kinds == Kind.ERROR).any():
        return [{}]
    own = machine.completion
    table = own.listed if own else machine.transitions
    steps = np.flatnonzero((machine.kinds == Kind.ERROR)[table.target])
    listed = by_action(table.action.values, table.action.codes[steps], table.source[steps])
    return [_PropertyFailures(own, listed) if own else listed]


class _PropertyFailures(Failures):
    """Made for one action at a time, since all together are as many as states times actions."""

    def __init__(self, completion: Completion, listed: Failures) -> None:
        self._completion, self._listed = completion, listed

    def __getitem__(self, action: str) -> Indices:
        return np.append(self._completion.lacking(action), self._listed.get(action, indices()))

    def __contains__(self, action: object) -> bool:
        return action in self._completion.alphabet

    def __iter__(self) -> Iterator[str]:
        return iter(self._completion.alphabet)

    def __len__(self) -> int:
        return len(self._completion.alphabet)


def by_action(actions: Sequence[str], codes: Indices, states: Indices) -> dict[str, Indices]:
    """Groups `states` by the action that has the code beside each."""
    order = np.argsort(codes, kind="stable")
    used, starts = np.unique(codes[order], return_index=True)
    groups = np.split(states[order], starts)[1:]
    return {actions[code]: group for code, group in zip(used.tolist(), groups, strict=True)}


def lifted(own: Failures, whole: Failures, own_states: Callable[[Indices], Indices]) -> Failures:
    """Those of a product's failures that are also one component's `own`."""
    return {
        action: states[np.isin(own_states(states), own[action])]
        for action, states in whole.items()
        if action in own
    }


def renamed_part(part: Part, new_names: Callable[[str], Iterable[str]]) -> Part:
    """With each action replaced by its new names."""
    alphabet = frozenset(name for action in part.alphabet for name in new_names(action))
    provenance = part.provenance and _renamed_provenance(part.provenance, new_names)
    part = replace(part, alphabet=alphabet - {TAU}, provenance=provenance)
    if not isinstance(part, FalliblePart):
        return part
    gathered = defaultdict(list)
    for action, states in part.failures.items():
        for name in new_names(action):
            gathered[name].append(states)
    return replace(part, failures={name: np.concatenate(each) for name, each in gathered.items()})


def _renamed_provenance(old: Provenance, new_names: Callable[[str], Iterable[str]]) -> Provenance:
    def renamed(action: Shared) -> Iterable[Shared]:
        if action.scope is not None:
            return (action,)
        names = new_names(action.name)
        return (Shared(action.name, ()) if name == TAU else Shared(name) for name in names)

    renames = {
        action: tuple(new for each in old.shared_as(action) for new in renamed(each))
        for action in old.component.alphabet
    }
    return old._replace(renames=renames)


def _by_state(part: Part) -> Failures:
    if not isinstance(part, FalliblePart):
        return {}
    state_of = np.full(len(part.states.values), -1, np.int32)
    state_of[part.states.codes] = np.arange(len(part.states))
    return {action: state_of[codes] for action, codes in part.failures.items()}
