"""Hints: places where a valid FSP text probably does not say what its author meant."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from lotus_tui.analysis.operators import dotted_prefixes
from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.compiler import Compiler
from lotus_tui.languages.fsp.evaluation import Evaluator
from lotus_tui.languages.fsp.near_misses import NearMiss, near_misses
from lotus_tui.languages.fsp.properties import Claims
from lotus_tui.languages.fsp.relabelling import Use, each_pair
from lotus_tui.model.errors import Diagnostic, InputError, LimitError, Severity, Span, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine

MOST_STATES = 10_000
"""The state limit for compiling what the target does not use."""

_Hint = tuple[Span, str]
_OPERATORS = {"\\": "hiding", "@": "interface", "<<": "priority", ">>": "priority"}


class Hints:
    """Serves one request. What the target does not use is compiled only while it stays small."""

    def __init__(
        self,
        definitions: syntax.Definitions,
        evaluator: Evaluator,
        claims: Claims,
        compiler_for: Callable[[Job], Compiler],
        job: Job,
    ) -> None:
        self._definitions = definitions
        self._all = [*definitions.processes.values(), *definitions.namesakes.values()]
        self._evaluator = evaluator
        self._claims = claims
        self._compiler_for = compiler_for
        self._job = job

    def about(self, target: str, uses: Sequence[Use]) -> list[Diagnostic]:
        """`uses` grows as the other definitions are compiled, so they are tried first."""
        used = self._used_by(target)
        hints = [
            *self._near_misses(target, used),
            *self._unused_faults(target, used),
            *self._unmatched(list(uses)),
            *self._never_composed(target),
            *self._reserved_locals(),
            *self._repeated_progress(),
        ]
        ordered = sorted(dict.fromkeys(hints), key=lambda hint: syntax.start_of(hint[0]))
        return [Diagnostic(text, Severity.WARNING, span) for span, text in ordered]

    def _used_by(self, target: str) -> list[syntax.Definition]:
        names = [target]
        for name in names:
            own = (each for each in self._all if each.name.text == name)
            names += sorted({called for each in own for called in _calls(each)}.difference(names))
        return [each for each in self._all if each.name.text in names]

    def _near_misses(self, target: str, used: list[syntax.Definition]) -> Iterator[_Hint]:
        """In the target, and in each composite that it uses but builds apart."""
        told = set()
        for each in used:
            if not isinstance(each, syntax.Composite):
                continue
            is_target = each.name.text == target
            if is_target or each.modifiers or each.hiding or each.priority:
                job = self._job.quiet(self._job.max_states if is_target else MOST_STATES)
                with suppress(InputError, LimitError):
                    components = self._compiler_for(job).system(syntax.Call(each.name)).components
                    for miss in near_misses(components, job):
                        span, text = _of_near_miss(miss, each.name.span)
                        if span not in told:
                            told.add(span)
                            yield span, text

    def _unused_faults(self, target: str, used: list[syntax.Definition]) -> Iterator[_Hint]:
        compiler = self._compiler_for(self._job.quiet(MOST_STATES))
        processes = self._definitions.processes
        unused = (each for name, each in processes.items() if name == target or each not in used)
        for fault in [*self._claims.faults_of_fluents(), *map(compiler.fault_of, unused)]:
            if isinstance(fault, InputError):
                yield fault.span, f"an error in a part that is not checked: {fault.message}"

    def _unmatched(self, uses: Iterable[Use]) -> Iterator[_Hint]:
        """A label of an operator that matches no action, however its definition is used."""
        matched: set[Span] = set()
        unmatched: dict[Span, tuple[str, str, frozenset[str]]] = {}
        for use in self._job.each(use for use in uses if use.operator):
            prefixes = {prefix for action in use.alphabet for prefix in dotted_prefixes(action)}
            for span, kind, name in self._named_in(use):
                if name in prefixes:
                    matched.add(span)
                elif use.alphabet:
                    unmatched.setdefault(span, (kind, name, use.alphabet))
        for span, (kind, name, alphabet) in unmatched.items():
            if span not in matched:
                advice = suggestion(name, sorted(alphabet))
                yield span, f"{name} matches no action in this {kind}; {advice}"

    def _named_in(self, use: Use) -> Iterator[tuple[Span, str, str]]:
        operator, evaluator = use.operator, self._evaluator
        if not isinstance(operator, syntax.Selection):
            for label, old, _ in each_pair(operator, evaluator, use.scope):
                yield label.span, "relabelling", old
            return
        first = operator.labels.parts[0]
        for label in first.members if isinstance(first, syntax.Braces) else [operator.labels]:
            for name in evaluator.labels(label, use.scope):
                yield label.span, _OPERATORS[operator.operator], name

    def _never_composed(self, target: str) -> Iterator[_Hint]:
        called = {target}.union(*map(_calls, self._all))
        for each in self._all:
            if each.name.text in called or isinstance(each, syntax.Imported):
                continue
            is_formula = isinstance(each, syntax.Constraint)
            if isinstance(each, syntax.Constraint) or "property" in each.modifiers:
                kind = "formula" if is_formula else "property"
                text = f"the {kind} {each.name.text} is in no composite, so it has no effect"
                yield each.name.span, f"{text}; add '|| {each.name.text}' to one"

    def _reserved_locals(self) -> Iterator[_Hint]:
        for each in self._all:
            for local in each.locals if isinstance(each, syntax.Primitive) else ():
                name = local.head.name
                if name.text in ("STOP", "END") and not local.head.indices.parts:
                    text = f"{name.text} is redefined here, so in {each.name.text} it no longer"
                    yield name.span, f"{text} ends the process; give this another name"

    def _repeated_progress(self) -> Iterator[_Hint]:
        told = set()
        with suppress(InputError, LimitError):
            for each in self._claims.progress():
                if "#" in each.name and each.span not in told:
                    told.add(each.span)
                    name = each.name.partition("#")[0]
                    yield each.span, f"progress {name} is declared again; this one is {each.name}"


def _calls(definition: syntax.Definition) -> set[str]:
    """The names of the processes that it is made from."""
    waiting: list[object] = []
    if isinstance(definition, syntax.Composite):
        waiting = [definition.parts]
    elif isinstance(definition, syntax.Primitive):
        waiting = [local.body for local in definition.locals]
    names = set()
    for node in waiting:
        if isinstance(node, syntax.Call):
            names.add(node.name.text)
        elif isinstance(node, tuple) and not isinstance(node, syntax.Label | syntax.Reference):
            waiting += node
    return names


def _of_near_miss(miss: NearMiss, otherwise: Span) -> _Hint:
    """It names both places, since either spelling may be the wrong one."""
    here, there = _place(miss.machine, miss.action), _place(miss.partner, miss.meant)
    where = f" on line {there.line}" if there else ""
    return here or otherwise, (
        f"{miss.action} in {miss.machine.name} does not synchronise with "
        f"{miss.meant} in {miss.partner.name}{where}; should they be one action?"
    )


def _place(machine: Machine, action: str) -> Span | None:
    rows = np.flatnonzero(machine.actions.where(lambda each: each == action))
    return next((origin.action for origin in machine.origins.take(rows) if origin), None)
