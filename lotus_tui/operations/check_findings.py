"""What `check` found, in words for a student."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from lotus_tui.model.column import Indices
from lotus_tui.model.errors import listing
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.probability import short_text
from lotus_tui.model.run import Run
from lotus_tui.model.text import counted
from lotus_tui.plugins.results import Finding, Tone

if TYPE_CHECKING:
    from lotus_tui.analysis.check import Verdict
    from lotus_tui.analysis.logic import Counterexample, Starvation

_STEPS_LISTED = 200
_ACTIONS_LISTED = 30
_SUMS_LISTED = 5
_STATES_IN_REMEDY = 200


def place_of(run: Run) -> str:
    """`in STATE after: a, b`."""
    name = run.machine.names[run.end]
    if not run.steps:
        return f"in {name}, the initial state"
    return f"in {name} after: {_steps(run.trace)}"


def heading(machine: Machine, verdict: Verdict, is_complete: bool) -> Finding:
    sizes = {"state": verdict.states, "transition": verdict.transitions, "action": verdict.actions}
    summary = ", ".join(
        counted(number, noun) for noun, number in sizes.items() if number is not None
    )
    if not is_complete:
        summary = f"stopped at the first fault, after {counted(verdict.states, 'state')}"
    guards = " (guards ignored)" if machine.has_guards else ""
    return Finding(f"{machine.name}: {summary}{guards}", Tone.HEADING)


def faults(verdict: Verdict, violated: Sequence[str], is_complete: bool) -> Iterator[Finding]:
    """`violated` has a phrase for each component to blame for the error."""
    if verdict.holds:
        yield Finding("no deadlock, no error", Tone.GOOD)
    if verdict.deadlock:
        others = len(verdict.deadlocks) - 1
        more = f" (and in {counted(others, 'other state')})" if others and is_complete else ""
        yield Finding(f"deadlock {place_of(verdict.deadlock)}{more}", Tone.BAD, verdict.deadlock)
    if run := verdict.error:
        text = f"{' and '.join(violated)} {_when(run)}" if violated else f"error {place_of(run)}"
        yield Finding(text, Tone.BAD, run)


def oddities(machine: Machine, verdict: Verdict) -> Iterator[Finding]:
    if len(verdict.unreachable):
        yield _removable("unreachable", machine, verdict.unreachable)
    if len(verdict.zero_probability):
        why = "reached only with probability 0"
        yield _removable(why, machine, verdict.zero_probability, "--zero-probability")
    for state, total in list(verdict.bad_sums.items())[:_SUMS_LISTED]:
        fault = "are not all given" if total == 1 else f"add up to {short_text(total)}, not 1"
        yield Finding(f"the probabilities out of {machine.names[state]} {fault}", Tone.WARNING)


def of_progress(title: str, starvation: Starvation | None) -> Finding:
    if starvation is None:
        return Finding(f"{title} holds", Tone.GOOD)
    run = starvation.run
    if run.cycle_from is None:
        return Finding(f"{title} is violated: {_stop(run)}", Tone.BAD, run)
    starved = listing(sorted(starvation.starved)) or "the empty set"
    text = (
        f"{title} is violated: {starved} can never happen {_when(_prefix(run))}; "
        f"all that is left (the terminal set) is: {_actions(starvation.actions) or 'tau'}; "
        f"cycle: {_steps(run.trace[run.cycle_from :])}"
    )
    return Finding(text, Tone.BAD, run)


def of_formula(title: str, found: Counterexample | None) -> Finding:
    if found is None:
        return Finding(f"{title} holds", Tone.GOOD)
    run = found.run
    if found.stops:
        how = f": {_stop(run)}"
    elif run.cycle_from is None:
        how = f" {_when(run)}"
    else:
        lead = f"{_steps(run.trace[: run.cycle_from])}; then " if run.cycle_from else ""
        how = f" by the run: {lead}for ever: {_steps(run.trace[run.cycle_from :])}"
    return Finding(f"{title} is violated{how}", Tone.BAD, run)


def _removable(why: str, machine: Machine, states: Indices, *options: str) -> Finding:
    names = machine.names.take(states)
    remedy = ["prune", *options, "-m", machine.name]
    if len(states) <= _STATES_IN_REMEDY:
        remedy += [word for name in dict.fromkeys(names) for word in ("--state", name)]
    return Finding(f"{why}: {listing(names)}", Tone.WARNING, remedy=tuple(remedy))


def _stop(run: Run) -> str:
    verbs = {Kind.PLAIN: "is deadlocked", Kind.FINAL: "has ended", Kind.ERROR: "is in error"}
    verb = verbs[Kind(run.machine.kinds[run.end])]
    return f"nothing more happens, as {run.machine.name} {verb} {_when(run)}"


def _prefix(run: Run) -> Run:
    return Run(run.machine, run.steps[: run.cycle_from])


def _when(run: Run) -> str:
    return f"after: {_steps(run.trace)}" if run.steps else "from the start"


def _steps(trace: Iterable[str]) -> str:
    return listing(trace, _STEPS_LISTED)


def _actions(actions: Iterable[str]) -> str:
    return listing(sorted(actions), _ACTIONS_LISTED)
