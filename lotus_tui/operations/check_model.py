"""All the verdicts on one model, from whichever engine holds it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lotus_tui.model.errors import LotusError
from lotus_tui.model.logic import Assertion
from lotus_tui.model.machine import Machine
from lotus_tui.model.run import Run
from lotus_tui.operations.check_findings import explanation_of, faults, heading, oddities
from lotus_tui.operations.engines import Target, limits_of
from lotus_tui.plugins.results import Context, Finding, Result, Tone

if TYPE_CHECKING:
    from lotus_tui.analysis.check import Verdict
    from lotus_tui.operations.check_claims import Outcome

_PROPERTIES_NAMED = 4


class Request(NamedTuple):
    default_progress: bool
    asserts: bool
    formulas: Sequence[Assertion]
    fair_choice: bool


def verdict_of(context: Context, target: Target) -> Verdict:
    from lotus_tui.analysis.check import check

    if isinstance(target.product, Machine):
        return check(target.product, context.job, dict(context.project.variables))
    with limits_of(target.name):
        return target.product.verdict()


def check_model(context: Context, target: Target, request: Request) -> Result:
    verdict = verdict_of(context, target)
    listed = target.product if isinstance(target.product, Machine) else None
    has_guards = any(each.has_guards for each in _components(target))
    violated = _violated(target, verdict.error)
    findings = [
        heading(target.name, verdict, target.is_complete, has_guards),
        *faults(verdict, _blame(target, violated), target.is_complete),
        *(_kept_properties(target) if target.is_complete and not verdict.error else ()),
        *(oddities(listed, verdict) if listed else ()),
    ]
    data = _verdict_data(listed, verdict) | {
        "guards_ignored": has_guards,
        "violated": violated,
        "complete": target.is_complete,
        "stuck": _stuck(verdict.deadlock, context),
        "engine": "explicit" if listed else "symbolic",
    }
    progress, asserts = _claims(context, target, request)
    for key, outcomes in ("progress", progress), ("asserts", asserts):
        findings += [each.finding for each in outcomes]
        data[key] = {each.name: each.data for each in outcomes}
    data["shortest"] = all(each.run.is_shortest for each in findings if each.run)
    return Result(findings, data)


def _components(target: Target) -> Sequence[Machine]:
    product = target.product
    return [product] if isinstance(product, Machine) else product.system.components


def _stuck(deadlock: Run | None, context: Context) -> list[dict[str, object]] | None:
    if deadlock is None:
        return None
    return explanation_of(Finding("", run=deadlock), context.project).stuck()


def _violated(target: Target, error: Run | None) -> list[str]:
    if error is None:
        return []
    from lotus_tui.analysis.compose import violated

    return violated(target.system or error.machine, error)


def _properties(target: Target) -> list[str]:
    components = target.system.components if target.system else ()
    return list(dict.fromkeys(each.name for each in components if each.is_property))


def _kept_properties(target: Target) -> Iterator[Finding]:
    names = _properties(target)
    if len(names) > _PROPERTIES_NAMED:
        yield Finding(f"all {len(names):,} safety properties hold", Tone.GOOD)
    else:
        yield from (Finding(f"property {name} holds", Tone.GOOD) for name in names)


def _blame(target: Target, violated: Sequence[str]) -> list[str]:
    """A phrase for each culprit; none if that is only the machine itself, and no property."""
    is_property = isinstance(target.product, Machine) and target.product.is_property
    if list(violated) == [target.name] and not is_property:
        return []
    properties = {*_properties(target), *[target.name] * is_property}
    return [
        f"property {name} is violated" if name in properties else f"{name} reaches its error state"
        for name in violated
    ]


def _claims(
    context: Context, target: Target, request: Request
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
        job.warn(f"progress and formulas need all of {target.name}; leave out --first")
        return [], []
    from lotus_tui.operations.check_claims import Claims, refused

    claims = Claims(target.product, target.system, job)
    progress = list(claims.progress(declared, by_default=request.default_progress))
    if program and titled and target.system is None:
        claims = claims.before_reduction(program.unreduced(target.name, job))
    outcomes = [
        claims.assertion(each, title, fair_choice=request.fair_choice) for each, title in titled
    ]
    return progress, [*outcomes, *(refused(name, fault) for name, fault in faulty.items())]


def _verdict_data(listed: Machine | None, verdict: Verdict) -> dict[str, object]:
    return {
        "states": verdict.states,
        "transitions": verdict.transitions,
        "actions": verdict.actions,
        "deadlock": verdict.deadlock.trace if verdict.deadlock else None,
        "error": verdict.error.trace if verdict.error else None,
        "unreachable": list(listed.names.take(verdict.unreachable)) if listed else [],
        "zero_probability": list(listed.names.take(verdict.zero_probability)) if listed else [],
    }
