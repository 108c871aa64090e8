"""What `check` found, in words for a student."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lotus_tui.model.column import Indices
from lotus_tui.model.errors import Span, listing
from lotus_tui.model.logic import Assertion, Starved
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.merged_labels import merged
from lotus_tui.model.probability import short_text
from lotus_tui.model.project import Project
from lotus_tui.model.run import Run
from lotus_tui.model.text import about, counted, shortened, spoken
from lotus_tui.plugins.results import Finding, Tone

if TYPE_CHECKING:
    from lotus_tui.analysis.check import Verdict
    from lotus_tui.analysis.logic import Counterexample, Starvation
    from lotus_tui.operations.explanation import Explanation

_STEPS_LISTED = 200
_INLINE_STEPS, _INLINE_WIDTH = 4, 44
_SUMS_LISTED = 5
_STATES_IN_REMEDY = 200


def place_of(run: Run) -> str:
    """`in STATE after: a, b`."""
    name = run.machine.names[run.end]
    if not run.steps:
        return f"in {name}, the initial state"
    return f"in {name} after: {_steps(run.trace)}"


def heading(name: str, verdict: Verdict, is_complete: bool, has_guards: bool) -> Finding:
    sizes = {"state": verdict.states, "transition": verdict.transitions, "action": verdict.actions}
    size = ", ".join(about(number, noun) for noun, number in sizes.items() if number is not None)
    if not is_complete:
        size = f"stopped at the first fault, after {about(verdict.states, 'state')}"
    return Finding(f"{name}: {size}{' (guards ignored)' * has_guards}", Tone.HEADING)


def faults(verdict: Verdict, violated: Sequence[str], is_complete: bool) -> Iterator[Finding]:
    """`violated` has a phrase for each component to blame for the error."""
    if verdict.holds:
        yield Finding("no deadlock, no error", Tone.GOOD)
    if run := verdict.deadlock:
        others = verdict.deadlock_count - 1
        more = f" (and in {about(others, 'other state')})" if others and is_complete else ""
        yield Finding(f"deadlock {_where(run)}{_when(run)}{more}", Tone.BAD, run)
    if run := verdict.error:
        what = f"{spoken(violated)} " if violated else f"error {_where(run)}"
        yield Finding(what + _when(run), Tone.BAD, run)


def explained(findings: Iterable[Finding], project: Project) -> Iterator[Finding]:
    """With their details. A counterexample that several share is told only once."""
    told: dict[object, Finding] = {}
    for finding in findings:
        if (run := finding.run) is None:
            yield finding
            continue
        stops = isinstance(finding.claim, Starved) and run.cycle_from is None
        ending = run.machine, Kind(run.machine.kinds[run.end])
        first = told.get(ending) if stops else told.get((run, type(finding.claim)))
        if first is None or isinstance(finding.claim, Assertion):
            told[run, type(finding.claim)] = finding
            told.update({ending: finding} if stops or finding.claim is None else {})
            yield replace(finding, detail=partial(_detail, finding, project))
        else:
            same = "" if stops else f", in the same way as {first.text.partition(' is ')[0]}"
            yield replace(finding, text=finding.text + same, detail=tuple)


def gist(finding: Finding) -> str:
    """What failed, without how: `deadlock`, `progress EAT violated`."""
    return re.split(r" (?:after|from the start|as|by)\b| \(and ", finding.text)[0].replace(
        " is ", " "
    )


def summary(findings: Sequence[Finding]) -> Finding:
    """A whole check in a few words. It keeps the first failure's counterexample."""
    if failures := [each for each in findings if each.tone is Tone.BAD]:
        first, more = failures[0], f", {len(failures) - 1} more" * (len(failures) > 1)
        return replace(first, text=first.text if first.is_refusal else gist(first) + more)
    if unchecked := sum(each.is_refusal for each in findings):
        return Finding(f"{unchecked} not checked; the rest holds", Tone.WARNING, is_refusal=True)
    count = sum(each.tone is Tone.GOOD for each in findings)
    return Finding("all holds" if count > 1 else "no deadlock", Tone.GOOD)


def explanation_of(finding: Finding, project: Project) -> Explanation:
    from lotus_tui.operations.explanation import Explanation, components_of

    assert finding.run is not None
    return Explanation(components_of(finding.run.machine, project), finding.run, finding.claim)


def _detail(finding: Finding, project: Project) -> Iterable[str]:
    return explanation_of(finding, project).lines()


def oddities(machine: Machine, verdict: Verdict) -> Iterator[Finding]:
    if len(verdict.unreachable):
        yield _removable("unreachable", machine, verdict.unreachable)
    if len(verdict.zero_probability):
        why = "reached only with probability 0"
        yield _removable(why, machine, verdict.zero_probability, "--zero-probability")
    for state, total in list(verdict.bad_sums.items())[:_SUMS_LISTED]:
        fault = "are not all given" if total == 1 else f"add up to {short_text(total)}, not 1"
        yield Finding(f"the probabilities out of {machine.names[state]} {fault}", Tone.WARNING)


def of_progress(title: str, starvation: Starvation | None, span: Span | None = None) -> Finding:
    if starvation is None:
        return Finding(f"{title} holds", Tone.GOOD, span=span)
    run, claim = starvation.run, Starved(starvation.starved, starvation.actions)
    if run.cycle_from is None:
        how = f"by {_stop(run)}"
    else:
        starved = shortened(merged(sorted(claim.actions)), _INLINE_WIDTH) or "the empty set"
        how = f"as {starved} is starved {_when(Run(run.machine, run.steps[: run.cycle_from]))}"
    return Finding(f"{title} is violated {how}", Tone.BAD, run, claim=claim)


def of_formula(title: str, found: Counterexample | None, claim: Assertion | None = None) -> Finding:
    if found is None:
        return Finding(f"{title} holds", Tone.GOOD, span=claim and claim.span)
    run = found.run
    if found.stops:
        how = f"by {_stop(run)} {_when(run)}"
    elif run.cycle_from is None:
        how = _when(run)
    else:
        cycle = counted(len(run.steps) - run.cycle_from, "step")
        how = f"by a cycle of {cycle}, {_when(Run(run.machine, run.steps[: run.cycle_from]))}"
    return Finding(f"{title} is violated {how}", Tone.BAD, run, claim=claim)


def _removable(why: str, machine: Machine, states: Indices, *options: str) -> Finding:
    names = machine.names.take(states)
    remedy = ["prune", *options, "-m", machine.name]
    if len(states) <= _STATES_IN_REMEDY:
        remedy += [word for name in dict.fromkeys(names) for word in ("--state", name)]
    return Finding(f"{why}: {listing(names)}", Tone.WARNING, remedy=tuple(remedy))


def _stop(run: Run) -> str:
    nouns = {Kind.PLAIN: "deadlock", Kind.FINAL: "end", Kind.ERROR: "error"}
    return f"the {nouns[Kind(run.machine.kinds[run.end])]}"


def _where(run: Run) -> str:
    """Nobody wrote the numbered states of a product, so those are not named."""
    name = run.machine.names[run.end]
    return "" if run.machine.parts and name.isdecimal() else f"in {name} "


def _when(run: Run) -> str:
    if not run.steps:
        return "from the start"
    if len(run.steps) <= _INLINE_STEPS and len(steps := _steps(run.trace)) <= _INLINE_WIDTH:
        return f"after: {steps}"
    return f"after {counted(len(run.steps), 'step')}"


def _steps(trace: Iterable[str]) -> str:
    return listing((action or TAU for action in trace), _STEPS_LISTED)
