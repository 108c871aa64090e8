"""`check`, and `prune`, which mends one of its findings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import numpy as np

from lotus_tui.model import edits
from lotus_tui.model.column import Indices
from lotus_tui.model.errors import listing
from lotus_tui.model.machine import Machine
from lotus_tui.model.probability import short_text
from lotus_tui.model.run import Run
from lotus_tui.model.text import counted
from lotus_tui.plugins.operations.viewing import size_data
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result, Tone
from lotus_tui.runtime.run_chart import trace_of

if TYPE_CHECKING:
    from lotus_tui.analysis.check import Verdict

_STEPS_LISTED = 200
_SUMS_LISTED = 5


@operation("check", takes="every", key="c")
def check(
    context: Context, *, chart: Annotated[bool, "Draw each trace as a sequence chart."] = False
) -> Result:
    """Look for deadlocks, errors and unreachable states.

    Each deadlock or error comes with a shortest trace. The exit status is 1 if there is one.
    """
    from lotus_tui.analysis.check import check as check_machine

    findings: list[Finding] = []
    data = {}
    for machine in context.machines:
        verdict = check_machine(machine, context.job)
        findings += _findings(machine, verdict)
        data[machine.name] = {
            "states": verdict.states,
            "transitions": verdict.transitions,
            "actions": verdict.actions,
            "deadlock": verdict.deadlock.trace if verdict.deadlock else None,
            "error": verdict.error.trace if verdict.error else None,
            "unreachable": list(machine.names.take(verdict.unreachable)),
            "zero_probability": list(machine.names.take(verdict.zero_probability)),
            "guards_ignored": machine.has_guards,
        }
    runs = [finding.run for finding in findings if finding.run and chart]
    picture = [line for run in runs for line in ("", *chart_lines(context, run))]
    return Result(findings, {"models": data}, picture)


def chart_lines(context: Context, run: Run) -> list[str]:
    from lotus_tui.drawing.msc import draw_trace

    return draw_trace(trace_of(run), context.width, context.ascii_only).lines()


def _findings(machine: Machine, verdict: Verdict) -> Iterator[Finding]:
    sizes = {"state": verdict.states, "transition": verdict.transitions, "action": verdict.actions}
    summary = ", ".join(counted(number, noun) for noun, number in sizes.items())
    guards = " (guards ignored)" if machine.has_guards else ""
    yield Finding(f"{machine.name}: {summary}{guards}", Tone.HEADING)
    if verdict.holds:
        yield Finding("no deadlock, no error", Tone.GOOD)
    if verdict.deadlock:
        others = len(verdict.deadlocks) - 1
        more = f" (and in {counted(others, 'other state')})" if others else ""
        yield Finding(f"deadlock {place_of(verdict.deadlock)}{more}", Tone.BAD, verdict.deadlock)
    if verdict.error:
        yield Finding(f"error {place_of(verdict.error)}", Tone.BAD, verdict.error)
    if len(verdict.unreachable):
        names = _names(machine, verdict.unreachable)
        yield Finding(f"unreachable: {names}", Tone.WARNING, remedy=("prune", "-m", machine.name))
    if len(verdict.zero_probability):
        names = _names(machine, verdict.zero_probability)
        remedy = ("prune", "--zero-probability", "-m", machine.name)
        yield Finding(f"reached only with probability 0: {names}", Tone.WARNING, remedy=remedy)
    for state, total in list(verdict.bad_sums.items())[:_SUMS_LISTED]:
        fault = "are not all given" if total == 1 else f"add up to {short_text(total)}, not 1"
        yield Finding(f"the probabilities out of {machine.names[state]} {fault}", Tone.WARNING)


def place_of(run: Run) -> str:
    """`in STATE after: a, b`."""
    name = run.machine.names[run.end]
    if not run.steps:
        return f"in {name}, the initial state"
    return f"in {name} after: {listing(run.trace, _STEPS_LISTED)}"


def _names(machine: Machine, states: Indices) -> str:
    return listing(machine.names.take(states))


@operation("prune", writes=True)
def prune(
    context: Context,
    *,
    zero_probability: Annotated[bool, "Also those reached only with probability 0."] = False,
) -> Result:
    """Remove the unreachable states."""
    from lotus_tui.analysis.check import check as check_machine

    machine = context.drawn_machine
    verdict = check_machine(machine, context.job)
    gone = (
        np.union1d(verdict.unreachable, verdict.zero_probability)
        if zero_probability
        else verdict.unreachable
    )
    pruned = edits.remove_states(machine, gone.tolist()) if len(gone) else machine
    text = f"removed {counted(len(gone), 'state')} from {machine.name}"
    data = {**size_data(pruned), "removed": list(machine.names.take(gone))}
    return Result([Finding(text)], data, changed=[pruned])
