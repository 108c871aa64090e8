"""The progress properties and formulas that `check` tries on one machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from lotus_tui.analysis.compose import build
from lotus_tui.analysis.logic import Starvation, TerminalSets, counterexample, lacking_actions
from lotus_tui.model.errors import LotusError, Span, listing, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Assertion, Progress
from lotus_tui.model.machine import Machine, State
from lotus_tui.model.program import System
from lotus_tui.model.run import Run
from lotus_tui.model.transitions import Transition
from lotus_tui.operations.check_findings import of_formula, of_progress
from lotus_tui.operations.engines import limits_of
from lotus_tui.plugins.results import Finding, Tone

if TYPE_CHECKING:
    from lotus_tui.analysis.symbolic_check import SymbolicCheck

DEFAULT_PROGRESS = "default"
"""No declared property has this name, since theirs start in upper case."""

_LACKING_LISTED = 5


@dataclass(frozen=True)
class Outcome:
    name: str
    finding: Finding
    data: dict[str, object]


@dataclass(frozen=True)
class Claims:
    product: Machine | SymbolicCheck
    system: System | None
    """What the product was built from, if it is a composite."""
    job: Job

    def progress(self, declared: Sequence[Progress], *, by_default: bool) -> Iterator[Outcome]:
        product = self.product
        if not (declared or by_default) or (
            isinstance(product, Machine) and not product.state_count
        ):
            return
        sets = TerminalSets(product, self.job) if isinstance(product, Machine) else product
        for each in declared:
            with limits_of(title := f"progress {each.name}"):
                found = sets.violating(each)
            yield _progress_outcome(each.name, title, found, each.span)
        if by_default:
            with limits_of(title := "progress of every action"):
                found = sets.lacking_any_action()
            yield _progress_outcome(DEFAULT_PROGRESS, title, found)

    def assertion(self, assertion: Assertion, title: str, *, fair_choice: bool) -> Outcome:
        with limits_of(title):
            lacking = lacking_actions(self._unhidden, assertion.formula)
            self._warn_of(lacking, title)
            subject, formula = self._with_free(lacking), assertion.formula
            if isinstance(subject, Machine):
                found = counterexample(subject, formula, self.job, fair_choice=fair_choice)
            else:
                from lotus_tui.analysis.symbolic_check import LivenessError, symbolic_counterexample

                try:
                    found = symbolic_counterexample(
                        subject, formula, self.job, fair_choice=fair_choice
                    )
                except LivenessError as limit:
                    return _unchecked(assertion, title, limit.message)
        data = _run_data(found.run if found else None)
        finding = of_formula(title, found, assertion)
        if lacking and not found:
            # A misspelt action makes many a formula hold.
            doubt = f", but {subject.name} has no action {listing(lacking)}"
            finding = Finding(finding.text + doubt, Tone.WARNING)
        data |= {"lacking": list(lacking)} if lacking else {}
        return Outcome(assertion.name, finding, data)

    def before_reduction(self, system: System | None) -> Claims:
        """Formulas see a `minimal` or `deterministic` composite as its parts make it, unhidden."""
        if system is None:
            return self
        return Claims(build(system.unhidden, self.job), system.unhidden, self.job)

    @cached_property
    def _unhidden(self) -> Machine | System:
        """A product that is not listed is given by its system."""
        if not isinstance(self.product, Machine):
            return self.product.system.unhidden
        if self.system is None or self.system.hidden == self.system.unhidden.hidden:
            return self.product
        return build(self.system.unhidden, self.job)

    def _with_free(self, actions: Sequence[str]) -> Machine | System:
        """Free actions are composed in under a composite's priority, and on a diagram."""
        is_listed = isinstance(self.product, Machine)
        if not actions or self.system is None or (is_listed and self.system.priority is None):
            return self._unhidden
        free = Machine.build("free", [State("free")], [Transition(0, each, 0) for each in actions])
        system = replace(self.system.unhidden, components=(*self.system.components, free))
        return build(system, self.job) if is_listed else system

    def _warn_of(self, lacking: Sequence[str], title: str) -> None:
        name, alphabet = self._unhidden.name, sorted(self._unhidden.alphabet)
        for action in lacking[:_LACKING_LISTED]:
            self.job.warn(
                f"{title}: {name} has no action {action!r}, so it can happen at any time; "
                f"{suggestion(action, alphabet)}"
            )
        if len(lacking) > _LACKING_LISTED:
            self.job.warn(f"{title}: {name} lacks {len(lacking)} of its actions in all")


def _unchecked(assertion: Assertion, title: str, why: str) -> Outcome:
    text = f"{title} was not checked: {why}; try smaller constants with --set"
    finding = Finding(text, Tone.WARNING, span=assertion.span, is_refusal=True)
    return Outcome(assertion.name, finding, {"holds": None, "refused": why})


def refused(name: str, fault: LotusError) -> Outcome:
    text = f"assertion {name} cannot be checked: {fault}"
    finding = Finding(text, Tone.BAD, span=fault.span, is_refusal=True)
    return Outcome(name, finding, {"holds": None, "refused": str(fault)})


def _progress_outcome(
    name: str, title: str, starvation: Starvation | None, span: Span | None = None
) -> Outcome:
    data = _run_data(starvation.run if starvation else None)
    if starvation:
        data |= {"actions": sorted(starvation.actions), "starved": sorted(starvation.starved)}
    return Outcome(name, of_progress(title, starvation, span), data)


def _run_data(run: Run | None) -> dict[str, object]:
    if run is None:
        return {"holds": True}
    trace = run.trace
    start = len(trace) if run.cycle_from is None else run.cycle_from
    return {"holds": False, "trace": trace[:start], "cycle": trace[start:]}
