"""A run of a machine as a sequence chart: a lifeline for each component."""

from __future__ import annotations

from lotus_tui.model.chart import Act, Event, Moment, Trace
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.run import Run


def trace_of(run: Run) -> Trace:
    machine = run.machine
    moments = {step: _moment(machine, step) for step in set(run.steps)}
    stuck = machine.kinds[run.end] == Kind.PLAIN and not machine.outgoing(run.end)
    return Trace(_lifelines(machine), tuple(moments[step] for step in run.steps), bool(stuck))


def _lifelines(machine: Machine) -> tuple[str, ...]:
    return tuple(part.name for part in machine.parts) or (machine.name,)


def _moment(machine: Machine, step: int) -> Moment:
    """Those that have the action take part. A silent one belongs to whoever moved."""
    action, source, target = machine.actions[step], machine.source[step], machine.target[step]
    sharing = [part.name for part in machine.parts if action in part.alphabet]
    moved = [part.name for part in machine.parts if part.states[source] != part.states[target]]
    owners = sharing or moved or _lifelines(machine)
    return Moment(action, tuple(Event(Act.ACTION, owner, action) for owner in owners))
