"""A drawn machine with the values of its variables: the plain machine that analyses are given.

Only the variables that guards, expressions or queries depend on are unfolded, so a counter that
nothing reads costs no states.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.markov.query import parse_query
from lotus_tui.model import parameters
from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine, Property, Valuations
from lotus_tui.model.project import Value
from lotus_tui.model.run import Run, Unfolding
from lotus_tui.runtime.interpreter import Code, action_code, guard_code
from lotus_tui.runtime.unfolding import unfold_from
from lotus_tui.runtime.values import ExecutionError, brief

Variables = Mapping[str, Value]


@dataclass(frozen=True, eq=False)
class Instance:
    drawn: Machine
    machine: Machine
    """Its probabilities and costs are numbers. It has guards only if they could not be heeded."""
    unfolding: Unfolding | None = None
    starts: Mapping[str, str] = field(default_factory=dict)
    """For each drawn state that a property starts in, its name with the variables' first values."""
    data: Variables = field(default_factory=dict)
    """The first values of the variables that decide the guards."""
    obstacle: str = ""
    """Why the variables are not followed, if they are not."""

    def asked(self, prop: Property) -> Property:
        """The property, as it is put to `machine`."""
        return (
            prop
            if prop.start is None
            else replace(prop, start=self.starts.get(prop.start, prop.start))
        )

    def on_drawn(self, run: Run) -> Run:
        if self.unfolding is None:
            steps, first = run.steps, run.machine.initial
        else:
            steps = tuple(self.unfolding.steps[list(run.steps)].tolist())
            first = int(self.unfolding.states[run.machine.initial])
        machine = self.drawn if first == self.drawn.initial else replace(self.drawn, initial=first)
        return Run(machine, steps, run.cycle_from)

    def ranges(self, values: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
        """The least and greatest of `values` in each drawn state; NaN where it is never reached."""
        if self.unfolding is None:
            return values, values
        least, greatest = np.full((2, self.drawn.state_count), np.nan)
        np.fmin.at(least, self.unfolding.states, values)
        np.fmax.at(greatest, self.unfolding.states, values)
        return least, greatest


def instantiate(
    machine: Machine,
    variables: Variables,
    job: Job,
    properties: Sequence[Property] = (),
    *,
    heed_guards: bool = True,
) -> Instance:
    """Unfolds as far as the guards, the expressions and `properties` need."""
    if (
        machine.valuations
        and not machine.has_guards
        and not any(parameters.expressions_of(machine))
    ):
        return Instance(machine, machine)
    flow = _DataFlow(machine, [*parameters.names_in(machine), *names_asked(properties)], job)
    obstacle = flow.obstacle(variables) if heed_guards else "that was asked for"
    tracked = flow.needed & flow.assigned
    if not obstacle and (machine.has_guards or tracked):
        try:
            data = {name: each for name, each in variables.items() if name in flow.at_run_time}
            return replace(_unfolded(machine, variables, tracked, properties, job), data=data)
        except ExecutionError as fault:
            if flow.needed <= variables.keys():
                raise
            obstacle = fault.message
    if heed_guards and obstacle and machine.has_guards and flow.needed & variables.keys():
        job.warn(f"the variables of {machine.name} cannot be followed: {obstacle}")
    values: dict[str, Callable[[], object]] = dict(parameters.constant_values(variables))
    values |= {name: partial(_not_followed, name, obstacle) for name in flow.assigned}
    plain = replace(machine, valuations=Valuations(machine.ids, values)) if values else machine
    return Instance(machine, parameters.worked_out(plain, values), obstacle=obstacle)


def _not_followed(name: str, obstacle: str) -> NoReturn:
    raise InputError(f"{name} changes, but the variables are not followed: {obstacle}")


def names_asked(properties: Iterable[Property]) -> list[str]:
    names: list[str] = []
    for each in properties:
        # A query that cannot be read gets its error when it is asked.
        with suppress(InputError):
            names += (leaf.value for leaf in parse_query(each.query).leaves("name"))
    return names


def _unfolded(
    machine: Machine,
    variables: Variables,
    tracked: set[str],
    properties: Sequence[Property],
    job: Job,
) -> Instance:
    places = {}
    for name in (each.start for each in properties if each.start is not None):
        with suppress(InputError):
            places[name] = machine.find_state(name)
    try:
        unfolding = unfold_from(
            machine, [machine.initial, *places.values()], variables, tracked, job
        )
    except LimitError as limit:
        raise LimitError(f"{limit.message}; --ignore-guards leaves the variables out") from None
    plain = replace(unfolding.machine, name=machine.name)
    assert plain.valuations is not None
    names = {
        name: plain.names[root] for name, root in zip(places, unfolding.roots[1:], strict=True)
    }
    return Instance(
        machine, parameters.worked_out(plain, plain.valuations.values), unfolding, names
    )


class _DataFlow:
    """The variables that the guards and `wanted` depend on: their cone of influence."""

    def __init__(self, machine: Machine, wanted: Iterable[str], job: Job) -> None:
        self._guards = {text: guard_code(text) for text in job.each(machine.guards.used())}
        self._actions = {text: action_code(text) for text in job.each(machine.actions.used())}
        self._setters: dict[str, list[Code]] = {}
        for statement in (each for code in self._actions.values() for each in code.statements):
            for name in statement.assigned:
                self._setters.setdefault(name, []).append(statement)
        self.assigned = set(self._setters)
        waiting = [name for code in self._guards.values() for name in code.used]
        waiting += self.assigned.intersection(wanted)
        self.at_run_time = self._closed(waiting)
        self.needed = self.at_run_time.union(wanted)

    def _closed(self, waiting: list[str]) -> set[str]:
        found = set()
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += (used for each in self._setters.get(name, ()) for used in each.used)
        return found

    def obstacle(self, variables: Variables) -> str:
        """Why the variables cannot be followed; empty if they can."""
        for what, codes in ("guard", self._guards), ("action", self._actions):
            if unread := [text for text, code in codes.items() if not code.is_readable]:
                return f"the {what} {brief(unread[0])!r} cannot be read"
        for name in sorted(self.at_run_time):
            if name not in variables and name not in self.assigned:
                return f"{name} has no value"
            if any(each.prompts for each in self._setters.get(name, ())):
                return f"{name} is read from the user"
        return ""
