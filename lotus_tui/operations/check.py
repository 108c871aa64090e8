"""`check`, and `prune`, which mends one of its findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from lotus_tui.model import edits
from lotus_tui.model.column import Indices
from lotus_tui.model.errors import Diagnostic, InputError, LotusError, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Assertion
from lotus_tui.model.machine import Machine, State
from lotus_tui.model.program import Process, Program, System
from lotus_tui.model.project import Model
from lotus_tui.model.run import Run
from lotus_tui.model.source import Output
from lotus_tui.model.text import counted
from lotus_tui.operations.check_findings import (
    explained,
    explanation_of,
    faults,
    heading,
    oddities,
    place_of,
)
from lotus_tui.operations.conform import check_saved, saved_scenarios
from lotus_tui.operations.info import size_data
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result, Tone, Writer
from lotus_tui.runtime.run_chart import trace_of

if TYPE_CHECKING:
    from lotus_tui.analysis.check import Verdict
    from lotus_tui.operations.check_claims import Outcome

__all__ = ["chart_lines", "check", "place_of", "prune"]


class _Request(NamedTuple):
    first: bool
    default_progress: bool
    asserts: bool
    formulas: Sequence[Assertion]
    fair_choice: bool


class _Target(NamedTuple):
    machine: Machine
    program: Program | None = None
    system: System | None = None
    is_complete: bool = True


@operation("check", takes="every", key="c", by_file=True, writes=True)
def check(
    context: Context,
    *,
    all_: Annotated[bool, "Check every process of an FSP file, not its last composite."] = False,
    first: Annotated[bool, "Stop exploring a composite at its first deadlock or error."] = False,
    progress: Annotated[bool, "Also check that every action can always happen again."] = False,
    ltl: Annotated[Sequence[str], "A formula to check, such as '[](a -> <>b)'; may repeat."] = (),
    no_asserts: Annotated[bool, "Skip the file's assertions."] = False,
    no_fair_choice: Annotated[bool, "Let unfair runs violate a formula too."] = False,
    chart: Annotated[bool, "Draw each trace as a sequence chart."] = False,
    guards: Annotated[bool, "Heed guards and actions, from the variables' values."] = False,
) -> Result:
    """Look for deadlocks, errors and violated properties.

    Each failure comes with a trace, or a trace and a cycle. The exit status is 1 if there is one.
    Unreachable states are only warned of. -o saves the first counterexample, as `simulate` does.
    Saved scenarios are run too; see `conform`.

    $ lotus check example:lab_bridge  # exit status 1
    $ lotus check example:vending -m Machine --ltl "[](coin -> <>take)"  # exit status 1
    """
    if not context.chosen:
        raise InputError(f"{context.project.name} holds no model to check")
    formulas = [_typed_formula(context, text) for text in dict.fromkeys(ltl)]
    request = _Request(first, progress, not no_asserts, formulas, not no_fair_choice)
    findings: list[Finding] = []
    data = {}
    tests = {chart for chart, _ in saved_scenarios(context.project)}
    for entry in (entries := [each for each in _entries(context, all_) if each not in tests]):
        if guards and isinstance(entry, Machine):
            result = _check_with_guards(replace(context, chosen=(entry,)), request)
        else:
            result = _check_one(context, _target(context, entry, first), request)
        findings += explained(result.findings, context.project)
        data[entry.name] = result.data
    saved = check_saved(context)
    findings += saved.findings
    _note_if_never_composed(context)
    runs = dict.fromkeys(each.run for each in findings if each.run and chart)
    picture = [line for run in runs for line in ("", *chart_lines(context, run))]
    hints = _hints(context, entries)
    findings += [Finding(_hint_text(each), Tone.WARNING, span=each.span) for each in hints]
    listed = [{"line": each.span.line, "text": each.message} for each in hints]
    return Result(
        findings,
        {"models": data, "hints": listed, **saved.data},
        picture,
        files=_saved(context, findings),
    )


def _saved(context: Context, findings: Sequence[Finding]) -> dict[str, Writer]:
    """With no counterexample a run of no steps is saved, so that no stale one stays."""

    def write(extension: str) -> Iterable[str]:
        from lotus_tui.operations.saved_runs import run_writers

        run = next((each.run for each in findings if each.run and each.tone is Tone.BAD), None)
        if run is None:
            context.job.warn("there is no counterexample, so the saved run is empty")
        empty = Run(Machine.build("", [State("start")]))
        output = Output(context.width, context.ascii_only, context.job)
        return run_writers(run or empty, output)[extension]()

    return {
        each: partial(write, each) for each in (".json", ".csv", ".txt", ".tex", ".mmd", ".puml")
    }


def _hints(context: Context, entries: Sequence[Model | Process]) -> list[Diagnostic]:
    processes = [each for each in entries if isinstance(each, Process)]
    hints = (hint for each in processes for hint in each.program.hints(each.name, context.job))
    return sorted(dict.fromkeys(hints), key=lambda hint: hint.span.line or 0)


def _hint_text(hint: Diagnostic) -> str:
    return f"hint, line {hint.span.line}: {hint.message}"


def chart_lines(context: Context, run: Run) -> list[str]:
    from lotus_tui.drawing.msc import draw_trace

    return draw_trace(trace_of(run), context.width, context.ascii_only).lines()


def _typed_formula(context: Context, text: str) -> Assertion:
    from lotus_tui.languages.fsp import parse_formula

    program = context.project.program
    return Assertion(text, program.formula(text) if program else parse_formula(text))


def _entries(context: Context, every: bool) -> Sequence[Model | Process]:
    """Unless told otherwise, a program is checked by its last composite, or its last process."""
    program = context.project.program
    if context.is_picked or program is None:
        return context.chosen
    if program.fault:
        raise program.fault
    processes = [each for each in context.chosen if isinstance(each, Process)]
    if every or not processes:
        return context.chosen
    last = _main_process(processes, context.job)
    return [each for each in context.chosen if each is last or not isinstance(each, Process)]


def _main_process(processes: Sequence[Process], job: Job) -> Process:
    """A property checked alone is always violated, so it is the last choice."""
    composites = (each for each in reversed(processes) if each.is_composite)
    others = (
        each for each in reversed(processes) if not each.program.machine(each.name, job).is_property
    )
    return next(chain(composites, others), processes[-1])


def _note_if_never_composed(context: Context) -> None:
    machines = [each for each in context.chosen if isinstance(each, Machine)]
    if context.is_picked or any(each.parts for each in machines):
        return
    users = Counter(action for each in machines for action in each.alphabet)
    if any(count > 1 for count in users.values()):
        context.job.warn("each model is checked alone; to check them together, `compose` them")


def _target(context: Context, entry: Model | Process, first: bool) -> _Target:
    if not isinstance(entry, Process):
        return _Target(replace(context, chosen=(entry,)).machine)
    program, job = entry.program, context.job
    system = program.system(entry.name, job) if entry.is_composite else None
    if first and system:
        from lotus_tui.analysis.compose import explore_until_fault

        _, explored, is_complete = explore_until_fault(system, job)
        return _Target(explored, program, system, is_complete)
    return _Target(program.machine(entry.name, job), program, system)


def _check_with_guards(context: Context, request: _Request) -> Result:
    from lotus_tui.operations.check_guards import with_guards

    return with_guards(context, lambda plain: _check_one(context, _Target(plain), request))


def _check_one(context: Context, target: _Target, request: _Request) -> Result:
    from lotus_tui.analysis.check import check as check_machine

    machine = target.machine
    verdict = check_machine(machine, context.job, dict(context.project.variables))
    violated = _violated(target, verdict.error)
    findings = [
        heading(machine, verdict, target.is_complete),
        *faults(verdict, _blame(target, violated), target.is_complete),
        *oddities(machine, verdict),
    ]
    data = _verdict_data(machine, verdict) | {"violated": violated, "complete": target.is_complete}
    data["stuck"] = _stuck(verdict.deadlock, context)
    progress, asserts = _claims(context, target, request)
    for key, outcomes in ("progress", progress), ("asserts", asserts):
        findings += [each.finding for each in outcomes]
        data[key] = {each.name: each.data for each in outcomes}
    return Result(findings, data)


def _stuck(deadlock: Run | None, context: Context) -> list[dict[str, object]] | None:
    if deadlock is None:
        return None
    return explanation_of(Finding("", run=deadlock), context.project).stuck()


def _violated(target: _Target, error: Run | None) -> list[str]:
    if error is None:
        return []
    from lotus_tui.analysis.compose import violated

    return violated(target.system or target.machine, error)


def _blame(target: _Target, violated: Sequence[str]) -> list[str]:
    """A phrase for each culprit; none if that is only the machine itself, and no property."""
    machine = target.machine
    if list(violated) == [machine.name] and not machine.is_property:
        return []
    components = target.system.components if target.system else ()
    properties = {each.name for each in (machine, *components) if each.is_property}
    return [
        f"property {name} is violated" if name in properties else f"{name} reaches its error state"
        for name in violated
    ]


def _claims(
    context: Context, target: _Target, request: _Request
) -> tuple[list[Outcome], list[Outcome]]:
    """The outcomes of the progress properties, and of the formulas."""
    program, job = target.program, context.job
    declared = program.progress(job) if program else ()
    asserts = program.assertions_or_faults(job) if program and request.asserts else {}
    faulty = {name: each for name, each in asserts.items() if isinstance(each, LotusError)}
    titled = [
        (each, f"assertion {name}") for name, each in asserts.items() if isinstance(each, Assertion)
    ]
    titled += [(each, f"formula {each.name}") for each in request.formulas]
    if not (declared or request.default_progress or titled or faulty):
        return [], []
    if not target.is_complete:
        job.warn(f"progress and formulas need all of {target.machine.name}; leave out --first")
        return [], []
    from lotus_tui.operations.check_claims import Claims, refused

    claims = Claims(target.machine, target.system, job)
    progress = list(claims.progress(declared, by_default=request.default_progress))
    if program and titled and target.system is None:
        claims = claims.before_reduction(program.unreduced(target.machine.name, job))
    outcomes = [
        claims.assertion(each, title, fair_choice=request.fair_choice) for each, title in titled
    ]
    return progress, [*outcomes, *(refused(name, fault) for name, fault in faulty.items())]


def _verdict_data(machine: Machine, verdict: Verdict) -> dict[str, object]:
    return {
        "states": verdict.states,
        "transitions": verdict.transitions,
        "actions": verdict.actions,
        "deadlock": verdict.deadlock.trace if verdict.deadlock else None,
        "error": verdict.error.trace if verdict.error else None,
        "unreachable": list(machine.names.take(verdict.unreachable)),
        "zero_probability": list(machine.names.take(verdict.zero_probability)),
        "guards_ignored": machine.has_guards,
    }


@operation("prune", writes=True)
def prune(
    context: Context,
    *,
    zero_probability: Annotated[bool, "Also those reached only with probability 0."] = False,
    state: Annotated[Sequence[str], "Remove only this one of them; may repeat."] = (),
) -> Result:
    """Remove the unreachable states.

    $ lotus prune example:vending -m Machine -o pruned.xml
    """
    from lotus_tui.analysis.check import check as check_machine

    machine = context.drawn_machine
    verdict = check_machine(machine, context.job)
    gone = (
        np.union1d(verdict.unreachable, verdict.zero_probability)
        if zero_probability
        else verdict.unreachable
    )
    if state:
        gone = _only_named(context, machine, gone, state)
    pruned = edits.remove_states(machine, gone.tolist()) if len(gone) else machine
    text = f"removed {counted(len(gone), 'state')} from {machine.name}"
    data = {**size_data(pruned), "removed": list(machine.names.take(gone))}
    return Result([Finding(text)], data, changed=[pruned])


def _only_named(
    context: Context, machine: Machine, removable: Indices, names: Sequence[str]
) -> Indices:
    candidates, wanted = machine.names.take(removable), set(names)
    for name in sorted(wanted.difference(candidates)):
        if name not in machine.names:
            hint = suggestion(name, machine.names)
            raise InputError(f"{machine.name} has no state {name!r}; {hint}")
        context.job.warn(f"{name} can be reached, so it stays")
    return removable[np.array([name in wanted for name in candidates], np.bool_)]
