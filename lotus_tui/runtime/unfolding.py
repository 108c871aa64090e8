"""Unfolds a machine with variables into a plain one, whose states are its configurations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from lotus_tui.graphs.explore import StateSpace, explore, shortest_path
from lotus_tui.model.column import Column, Indices, indices
from lotus_tui.model.errors import InputError, LimitError, LotusError, listing
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Value
from lotus_tui.runtime.interpreter import (
    Code,
    Scope,
    action_code,
    codes_of,
    guard_code,
    transition_name,
)
from lotus_tui.runtime.values import parse_name, typed, value_text

_STEPS_LISTED = 200
# An unbounded variable would otherwise take minutes and gigabytes to meet the state limit.
_VALUES_ALLOWED, _STATES_A_VALUE = 100_000, 50
_UNDEFINED = 0

Pair = tuple[int, ...]
"""A configuration: a state of the machine, then the code of each variable's value."""
Move = tuple[int, int, Code, Code]
"""A transition, its target, its guard and its action."""


def unfold(machine: Machine, variables: Mapping[str, Value], job: Job) -> Machine:
    """The reachable pairs of a state and the values of the variables that the machine mentions."""
    if not machine.state_count:
        raise InputError(f"{machine.name} has no states to unfold")
    unfolder = _Unfolder(machine, {parse_name(name): each for name, each in variables.items()}, job)
    return unfolder.unfolded()


class _Values:
    """Small codes for each variable's values, which are quicker to hash than fractions."""

    def __init__(self, machine: Machine, job: Job) -> None:
        names = {name for code in codes_of(machine, job) for name in (*code.used, *code.assigned)}
        self.allowed = max(_VALUES_ALLOWED, job.max_states // _STATES_A_VALUE)
        self._places = {name: place for place, name in enumerate(sorted(names), 1)}
        self._codes: dict[str, dict[object, int]] = {name: {} for name in self._places}
        self.seen: dict[str, list[Value]] = {name: [] for name in self._places}

    def first_pair(self, state: int, variables: Mapping[str, Value]) -> Pair:
        mentioned = {name: value for name, value in variables.items() if name in self._places}
        return self.next_pair((state, *[_UNDEFINED] * len(self._places)), state, mentioned)

    def next_pair(self, pair: Pair, state: int, changes: Mapping[str, Value]) -> Pair:
        codes = [state, *pair[1:]]
        for name, value in changes.items():
            seen = self.seen[name]
            code = self._codes[name].setdefault(typed(value), len(seen) + 1)
            if code > len(seen):
                seen.append(value)
                if code > self.allowed:
                    raise LimitError(
                        f"{name} keeps growing, past {self.allowed:,} values; bound it with a "
                        f"guard, or raise --max-states to {_STATES_A_VALUE} times the values "
                        "that it needs"
                    )
            codes[self._places[name]] = code
        return tuple(codes)

    def most_varied(self) -> tuple[int, str]:
        """How many values it has had, and its name."""
        return max(((len(seen), name) for name, seen in self.seen.items()), default=(0, ""))

    def of(self, pair: Pair) -> dict[str, Value]:
        coded = zip(self.seen.items(), pair[1:], strict=True)
        return {name: seen[code - 1] for (name, seen), code in coded if code != _UNDEFINED}


class _TransitionError(Exception):
    """A guard or action failed. Its arguments are the error, the transition and the pair."""


class _Unfolder:
    def __init__(self, machine: Machine, variables: Mapping[str, Value], job: Job) -> None:
        self._machine, self._job = machine, job
        self._values = _Values(machine, job)
        self._start = self._values.first_pair(machine.initial, variables)
        self._moves: dict[int, list[Move]] = {}

    def unfolded(self) -> Machine:
        space = self._explore()
        machine, steps = self._machine, indices(space.labels)
        pairs = np.array(space.states, np.int32)
        states = pairs[:, 0]
        plain = Machine.generated(
            f"{machine.name}_unfolded",
            machine.kinds[states],
            space.sources,
            machine.actions.take(steps),
            indices(space.targets),
            state_name=partial(_state_name, machine.names, self._values, pairs),
        )
        return replace(
            plain.with_columns(probability=machine.probabilities.take(steps)),
            # An action that its guard never allows must still hold others back in a composition.
            blocked=machine.blocked | (machine.alphabet - plain.alphabet),
            parts=tuple(replace(part, states=part.states.take(states)) for part in machine.parts),
        )

    def _explore(self) -> StateSpace[Pair, int]:
        try:
            return explore(self._start, self._successors, self._job)
        except _TransitionError as failure:
            raise self._with_trace(*failure.args) from None
        except LimitError as limit:
            count, name = self._values.most_varied()
            if not 1 < count <= self._values.allowed:
                raise
            growth = f"{name} keeps growing, with {count:,} values so far"
            raise LimitError(f"{growth}: {limit.message}") from None

    def _successors(self, pair: Pair) -> Iterator[tuple[int, Pair]]:
        variables = self._values.of(pair)
        for step, target, guard, action in self._moves_from(pair[0]):
            scope = Scope(variables, _cannot_read)
            try:
                if not guard.run(scope):
                    continue
                action.run(scope)
            except LotusError as fault:
                raise _TransitionError(fault, step, pair) from None
            yield step, self._values.next_pair(pair, target, scope.changes)

    def _moves_from(self, state: int) -> list[Move]:
        if state not in self._moves:
            self._moves[state] = [
                (step, int(self._machine.target[step]), *self._codes(step))
                for step in self._machine.outgoing(state)
            ]
        return self._moves[state]

    def _codes(self, step: int) -> tuple[Code, Code]:
        return guard_code(self._machine.guards[step]), action_code(self._machine.actions[step])

    def _with_trace(self, fault: LotusError, step: int, pair: Pair) -> LotusError:
        """`fault` with a shortest trace. A second search finds it, and stops before the fault."""
        path = shortest_path(self._start, self._successors, lambda each: each == pair, self._job)
        trace = [self._machine.actions[each] for each in path or ()]
        when = f"after: {listing(trace, _STEPS_LISTED)}" if trace else "at the start"
        return type(fault)(f"{transition_name(self._machine, step)}: {fault.message} ({when})")


def _state_name(names: Column[str], values: _Values, pairs: Indices, number: int) -> str:
    pair = tuple(pairs[number].tolist())
    shown = (f"{name}={value_text(value)}" for name, value in values.of(pair).items())
    return " ".join([names[pair[0]], *shown])


def _cannot_read(prompt: str) -> str:
    raise InputError("read cannot be unfolded; put a transition for each value in its place")
