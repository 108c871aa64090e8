"""The symbolic engine's answers in the explicit engine's types, with runs that can be replayed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar

from lotus_tui.analysis.check import Verdict
from lotus_tui.analysis.compose.on_the_fly import OnTheFlyProduct
from lotus_tui.analysis.logic import Counterexample, Starvation
from lotus_tui.analysis.logic.normal_form import Terms
from lotus_tui.analysis.symbolic import counting, safety
from lotus_tui.analysis.symbolic.mdd import recursion_room
from lotus_tui.analysis.symbolic.paths import SHORTENING_WORK, Path, Paths
from lotus_tui.analysis.symbolic.progress import SymbolicProgress, Violation
from lotus_tui.analysis.symbolic.reachability import reachable_space
from lotus_tui.model.column import indices
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Formula, Progress
from lotus_tui.model.program import System
from lotus_tui.model.run import Run

_COUNTING_WORK = 300_000

_P = ParamSpec("_P")
_T = TypeVar("_T")


class LivenessError(LimitError):
    """A formula that only the explicit engine can decide."""


def _recursive(
    method: Callable[Concatenate[SymbolicCheck, _P], _T],
) -> Callable[Concatenate[SymbolicCheck, _P], _T]:
    @wraps(method)
    def with_room(self: SymbolicCheck, /, *arguments: _P.args, **options: _P.kwargs) -> _T:
        with recursion_room(len(self.system.components)):
            return method(self, *arguments, **options)

    return with_room


class SymbolicCheck:
    """Finds the reachable states when it is made. `patience` scales the search for short traces."""

    def __init__(self, system: System, job: Job, patience: int = 1) -> None:
        self.system = system
        with recursion_room(len(system.components)):
            self._space = reachable_space(system, job)
            self.states = counting.state_count(self._space)
        self._paths = Paths.initial(self._space, patience * SHORTENING_WORK)
        self._progress = SymbolicProgress(self._space, self._paths)
        self._runs: dict[tuple[object, ...], Run] = {}

    @cached_property
    @_recursive
    def transitions(self) -> int | None:
        """None if counting them would take much longer than finding the states did."""
        forest = self._space.forest
        forest.doing = "counting transitions"
        work = _COUNTING_WORK + forest.work // 2
        return forest.within(work, lambda: counting.transition_count(self._space))

    def first_fault(self) -> Run | None:
        """The nearer of the deadlock and the error."""
        verdict = self.verdict()
        runs = [each for each in (verdict.deadlock, verdict.error) if each]
        nearest = min(runs, key=lambda each: len(each.steps), default=None)
        return nearest and replace(nearest, is_shortest=all(each.is_shortest for each in runs))

    @_recursive
    def verdict(self) -> Verdict:
        space, paths = self._space, self._paths
        return Verdict(
            states=self.states,
            transitions=self.transitions,
            actions=len(self.system.alphabet),
            deadlock=self._run(paths.to(space.deadlocks)) if space.deadlocks else None,
            error=self._run(paths.to_error()) if space.has_error else None,
            deadlocks=indices(),
            unreachable=indices(),
            zero_probability=indices(),
            bad_sums={},
            unlisted_deadlocks=space.forest.count(space.deadlocks),
        )

    @_recursive
    def violating(self, progress: Progress) -> Starvation | None:
        return self._starvation(self._progress.violating(progress), progress.actions)

    @_recursive
    def lacking_any_action(self) -> Starvation | None:
        return self._starvation(self._progress.lacking_any_action(), self.system.alphabet)

    def _starvation(self, found: Violation | None, wanted: frozenset[str]) -> Starvation | None:
        return found and Starvation(self._run(found.path), found.actions, wanted - found.actions)

    def _run(self, path: Path) -> Run:
        """Findings with one path share one run, so that it is explained once."""
        key = (*path.actions, *path.states, path.cycle_from)
        if key not in self._runs:
            self._runs[key] = _replayed(
                self.system, self._paths.by_component(path), self._space.forest.job
            )
        return replace(self._runs[key], is_shortest=path.is_shortest)


def symbolic_counterexample(
    system: System, formula: Formula, job: Job, *, fair_choice: bool = True
) -> Counterexample | None:
    """As `logic.counterexample`, for a system that has all the formula's actions and hides none.

    Raises `LivenessError` unless the verdict follows from the formula's safety part.
    """
    terms = Terms(formula)
    # Without fair choice, a run that stops cannot violate a formula that has a liveness part.
    conjuncts = terms.conjuncts(terms.root) if fair_choice or terms.is_safety else []
    with recursion_room(len(system.components) + len(terms.atoms)):
        path = safety.bad_prefix(system, terms, list(filter(terms.is_safe, conjuncts)), job)
    if path is None and not terms.is_safety:
        raise LivenessError("a liveness formula needs the states to be listed")
    return path and Counterexample(_replayed(system, path, job))


def _replayed(system: System, path: Path, job: Job) -> Run:
    product = OnTheFlyProduct(system)
    steps = product.follow(path.actions, path.states, job)
    return Run(product.machine, steps, path.cycle_from, path.is_shortest, system)
