"""The progress properties and formulas that `check` tries on one machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lotus_tui.analysis.compose import build
from lotus_tui.analysis.logic import Starvation, TerminalSets, counterexample, lacking_actions
from lotus_tui.model.errors import LimitError, LotusError, Span, listing, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Assertion, Progress
from lotus_tui.model.machine import Machine, State
from lotus_tui.model.program import System
from lotus_tui.model.run import Run
from lotus_tui.model.transitions import Transition
from lotus_tui.operations.check_findings import of_formula, of_progress
from lotus_tui.plugins.results import Finding, Tone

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
    machine: Machine
    system: System | None
    """What the machine was built from, if it is a composite."""
    job: Job

    def progress(self, declared: Sequence[Progress], *, by_default: bool) -> Iterator[Outcome]:
        if not (declared or by_default) or not self.machine.state_count:
            return
        sets = TerminalSets(self.machine, self.job)
        for each in declared:
            yield _progress_outcome(
                each.name, f"progress {each.name}", sets.violating(each), each.span
            )
        if by_default:
            title = "progress of every action"
            yield _progress_outcome(DEFAULT_PROGRESS, title, sets.lacking_any_action())

    def assertion(self, assertion: Assertion, title: str, *, fair_choice: bool) -> Outcome:
        try:
            lacking = lacking_actions(self._unhidden, assertion.formula)
            self._warn_of(lacking, title)
            machine = self._with_free(lacking)
            found = counterexample(machine, assertion.formula, self.job, fair_choice=fair_choice)
        except LimitError as limit:
            raise LimitError(f"{title}: {limit.message}") from None
        data = _run_data(found.run if found else None)
        finding = of_formula(title, found, assertion)
        if lacking and not found:
            # A misspelt action makes many a formula hold.
            doubt = f", but {self.machine.name} has no action {listing(lacking)}"
            finding = Finding(finding.text + doubt, Tone.WARNING)
        data |= {"lacking": list(lacking)} if lacking else {}
        return Outcome(assertion.name, finding, data)

    def before_reduction(self, system: System | None) -> Claims:
        """Formulas see a `minimal` or `deterministic` composite as its parts make it, unhidden."""
        if system is None:
            return self
        system = replace(system, hidden=frozenset())
        return Claims(build(system, self.job), system, self.job)

    @cached_property
    def _unhidden(self) -> Machine:
        if self.system is None or not self.system.hidden:
            return self.machine
        return build(replace(self.system, hidden=frozenset()), self.job)

    def _with_free(self, actions: Sequence[str]) -> Machine:
        """Free actions come under a composite's priority, so there they are composed in."""
        if not actions or self.system is None or self.system.priority is None:
            return self._unhidden
        free = Machine.build("free", [State("free")], [Transition(0, each, 0) for each in actions])
        components = (*self.system.components, free)
        return build(replace(self.system, components=components, hidden=frozenset()), self.job)

    def _warn_of(self, lacking: Sequence[str], title: str) -> None:
        name, alphabet = self.machine.name, sorted(self._unhidden.alphabet)
        for action in lacking[:_LACKING_LISTED]:
            self.job.warn(
                f"{title}: {name} has no action {action!r}, so it can happen at any time; "
                f"{suggestion(action, alphabet)}"
            )
        if len(lacking) > _LACKING_LISTED:
            self.job.warn(f"{title}: {name} lacks {len(lacking)} of its actions in all")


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
