"""Turning variables into plain states, so that every analysis takes the guards into account."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from lotus_tui.model.column import Column, Indices
from lotus_tui.model.errors import InputError, LimitError, LotusError, listing
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Value
from lotus_tui.runtime.growth import growing_variable
from lotus_tui.runtime.interpreter import (
    Code,
    Scope,
    action_code,
    codes_of,
    guard_code,
    transition_name,
)
from lotus_tui.runtime.values import parse_name, typed, value_text

_TICK = 1024
_STEPS_LISTED = 200
# From how many states on, how far back and how hard to look for a loop that never ends.
_FIRST_LOOK = 1024
_LONGEST_LOOP, _LOOPS_A_STATE, _LOOPS_TRIED = 1000, 24, 120
# Growth that cannot be proved would otherwise take minutes and gigabytes to meet the state limit.
_VALUES_ALLOWED, _STATES_A_VALUE = 100_000, 50
_UNDEFINED = 0

Pair = tuple[int, ...]
"""A state of the machine, then the code of each variable's value."""
Move = tuple[int, int, Code, Code]
"""A transition, its target, its guard and its action."""


def unfold(machine: Machine, variables: Mapping[str, Value], job: Job) -> Machine:
    """The reachable pairs of a state and the values of the variables that the machine mentions."""
    if not machine.state_count:
        raise InputError(f"{machine.name} has no states to unfold")
    search = _Search(machine, {parse_name(name): value for name, value in variables.items()}, job)
    search.explore()
    return search.unfolded()


class _Values:
    """Small codes for each variable's values, which are quicker to hash than fractions."""

    def __init__(self, machine: Machine, job: Job) -> None:
        names = {name for code in codes_of(machine, job) for name in (*code.used, *code.assigned)}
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
            codes[self._places[name]] = code
        return tuple(codes)

    def most_varied(self) -> tuple[int, str]:
        """How many values it has had, and its name."""
        return max(((len(seen), name) for name, seen in self.seen.items()), default=(0, ""))

    def of(self, pair: Pair) -> dict[str, Value]:
        coded = zip(self.seen.items(), pair[1:], strict=True)
        return {name: seen[code - 1] for (name, seen), code in coded if code != _UNDEFINED}


class _Search:
    """Breadth first, so that a refusal comes with a shortest trace."""

    def __init__(self, machine: Machine, variables: Mapping[str, Value], job: Job) -> None:
        self._machine, self._job = machine, job
        self._values = _Values(machine, job)
        self._pairs = [self._values.first_pair(machine.initial, variables)]
        self._numbers = {self._pairs[0]: 0}
        self._moves: dict[int, list[Move]] = {}
        self._source, self._step, self._target = array("i"), array("i"), array("i")
        self._found_by = array("i", [-1])

    def explore(self) -> None:
        next_look = _FIRST_LOOK
        for number, pair in enumerate(self._pairs):
            if number % _TICK == 0:
                self._job.tick(f"{len(self._pairs):,} states")
                self._refuse_too_many_values()
            self._expand(number, pair)
            if len(self._pairs) > min(next_look, self._job.max_states):
                next_look = len(self._pairs) * 3 // 2
                self._refuse_endless_loop()
                self._refuse_too_many_states()
        self._refuse_too_many_values()

    def unfolded(self) -> Machine:
        machine, steps = self._machine, _indices(self._step)
        pairs = np.array(self._pairs, np.int32)
        states = pairs[:, 0]
        plain = Machine.generated(
            f"{machine.name}_unfolded",
            machine.kinds[states],
            _indices(self._source),
            machine.actions.take(steps),
            _indices(self._target),
            state_name=partial(_state_name, machine.names, self._values, pairs),
        )
        return replace(
            plain.with_columns(probability=machine.probabilities.take(steps)),
            # An action that its guard never allows must still hold others back in a composition.
            blocked=machine.blocked | (machine.alphabet - plain.alphabet),
            parts=tuple(replace(part, states=part.states.take(states)) for part in machine.parts),
        )

    def _expand(self, number: int, pair: Pair) -> None:
        variables = self._values.of(pair)
        for step, target, guard, action in self._moves_from(pair[0]):
            scope = Scope(variables, _cannot_read)
            try:
                if not guard.run(scope):
                    continue
                action.run(scope)
            except LotusError as fault:
                raise self._located(fault, step, number) from None
            self._add(number, step, self._values.next_pair(pair, target, scope.changes))

    def _add(self, source: int, step: int, pair: Pair) -> None:
        target = self._numbers.setdefault(pair, len(self._pairs))
        if target == len(self._pairs):
            self._pairs.append(pair)
            self._found_by.append(len(self._step))
        self._source.append(source)
        self._step.append(step)
        self._target.append(target)

    def _moves_from(self, state: int) -> list[Move]:
        if state not in self._moves:
            self._moves[state] = [
                (step, int(self._machine.target[step]), *self._codes(step))
                for step in self._machine.outgoing(state)
            ]
        return self._moves[state]

    def _codes(self, step: int) -> tuple[Code, Code]:
        return guard_code(self._machine.guards[step]), action_code(self._machine.actions[step])

    def _edges_back(self, number: int) -> Iterator[int]:
        while number:
            yield self._found_by[number]
            number = self._source[self._found_by[number]]

    def _located(self, fault: LotusError, step: int, number: int) -> LotusError:
        trace = [self._machine.actions[self._step[edge]] for edge in self._edges_back(number)]
        when = f"after: {listing(reversed(trace), _STEPS_LISTED)}" if trace else "at the start"
        return type(fault)(f"{transition_name(self._machine, step)}: {fault.message} ({when})")

    def _recent_loops(self) -> Iterator[list[int]]:
        """Stretches of the path to the newest pair that begin and end in the same state."""
        edges = list(islice(self._edges_back(len(self._pairs) - 1), _LONGEST_LOOP))
        sources = [self._pairs[self._source[edge]][0] for edge in edges]
        last_entry: dict[int, int] = {}
        for end, edge in enumerate(edges):
            last_entry.setdefault(self._pairs[self._target[edge]][0], end)
        for state, end in last_entry.items():
            starts = (start for start in range(end, len(edges)) if sources[start] == state)
            yield from (edges[end : start + 1][::-1] for start in islice(starts, _LOOPS_A_STATE))

    def _refuse_endless_loop(self) -> None:
        for edges in islice(self._recent_loops(), _LOOPS_TRIED):
            ends = self._source[edges[0]], self._target[edges[-1]]
            before, after = (self._values.of(self._pairs[end]) for end in ends)
            steps = [self._step[edge] for edge in edges]
            if name := growing_variable(before, after, [self._codes(step) for step in steps]):
                loop = listing((self._machine.actions[step] for step in steps), 20)
                raise LimitError(
                    f"{name} keeps growing, so {self._machine.name} would pass any state limit; "
                    f"bound it with a guard in this loop: {loop}"
                )

    def _refuse_too_many_states(self) -> None:
        try:
            self._job.check_states(len(self._pairs))
        except LimitError as limit:
            count, name = self._values.most_varied()
            growth = f"{name} keeps growing, with {count:,} values so far: " if count > 1 else ""
            raise LimitError(growth + limit.message) from None

    def _refuse_too_many_values(self) -> None:
        allowed = max(_VALUES_ALLOWED, self._job.max_states // _STATES_A_VALUE)
        count, name = self._values.most_varied()
        if count > allowed:
            raise LimitError(
                f"{name} keeps growing, past {allowed:,} values; bound it with a guard, "
                f"or raise --max-states to {_STATES_A_VALUE} times the values that it needs"
            )


def _state_name(names: Column[str], values: _Values, pairs: Indices, number: int) -> str:
    pair = tuple(pairs[number].tolist())
    shown = (f"{name}={value_text(value)}" for name, value in values.of(pair).items())
    return " ".join([names[pair[0]], *shown])


def _cannot_read(prompt: str) -> str:
    raise InputError("read cannot be unfolded; put a transition for each value in its place")


def _indices(numbers: array[int]) -> Indices:
    return np.array(numbers, np.int32)
