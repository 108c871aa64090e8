"""The choice of engine: a product is listed if it fits the limits, or else kept as a diagram."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process, Program, System

if TYPE_CHECKING:
    from lotus_tui.analysis.symbolic_check import SymbolicCheck

Engine = Literal["auto", "explicit", "symbolic"]

_FIRST_FAULT_STATES = 250_000
"""For a larger product, the first fault is found sooner on a diagram than by listing."""
_FIRST_FAULT_PATIENCE = 12


class Target(NamedTuple):
    """A model as one of the engines holds it."""

    product: Machine | SymbolicCheck
    program: Program | None = None
    system: System | None = None
    is_complete: bool = True
    """False if only its first fault is known."""

    @property
    def name(self) -> str:
        return (self.product if isinstance(self.product, Machine) else self.product.system).name


def main_process(processes: Sequence[Process], job: Job) -> Process:
    """The last composite. A property checked alone is always violated, so it is the last choice."""
    composites = (each for each in reversed(processes) if each.is_composite)
    others = (
        each for each in reversed(processes) if not each.program.machine(each.name, job).is_property
    )
    return next(chain(composites, others), processes[-1])


def target_of(
    subject: Process | System, job: Job, engine: Engine = "auto", *, first: bool = False
) -> Target:
    """With `first`, only the nearest deadlock or error is wanted, if there is one."""
    program = subject.program if isinstance(subject, Process) else None
    system = subject if isinstance(subject, System) else subject.program.system(subject.name, job)
    if system is None:
        assert program is not None
        return Target(program.machine(subject.name, job), program)
    if first:
        return _until_fault(system, program, job, engine)
    if engine != "symbolic":
        try:
            return _listed(system, program, job)
        except LimitError:
            if engine == "explicit" or job.is_limit_given:
                raise
    symbolic = _symbolic(system, job)
    if job.is_limit_given:
        job.check_states(symbolic.states)
    return Target(symbolic, program, system)


@contextmanager
def limits_of(name: str) -> Iterator[None]:
    """Says which model or claim a limit was met in."""
    try:
        yield
    except LimitError as limit:
        raise type(limit).at(limit.span, f"{name}: {limit.message}") from None


def _listed(system: System, program: Program | None, job: Job) -> Target:
    from lotus_tui.analysis.compose import build

    return Target(
        program.machine(system.name, job) if program else build(system, job), program, system
    )


def _symbolic(system: System, job: Job, patience: int = 1) -> SymbolicCheck:
    from lotus_tui.analysis.symbolic_check import SymbolicCheck

    with limits_of(system.name):
        return SymbolicCheck(system, job, patience)


def _until_fault(system: System, program: Program | None, job: Job, engine: Engine) -> Target:
    """The search is explicit again if the diagram fails, or could not make its answer as good."""
    from lotus_tui.analysis.compose import explore_until_fault
    from lotus_tui.analysis.compose.forecast import Forecast

    def explored(forecast: Forecast | None = None) -> Target:
        _, part, is_complete = explore_until_fault(system, job, forecast)
        return Target(part, program, system, is_complete)

    if engine == "explicit":
        return explored()
    if engine == "auto":
        with suppress(LimitError):
            return explored(Forecast(system, job.with_limit(_FIRST_FAULT_STATES)))
    try:
        symbolic = _symbolic(system, job, _FIRST_FAULT_PATIENCE)
        fault = symbolic.first_fault()
    except LimitError:
        if engine == "symbolic":
            raise
        return explored()
    if engine == "auto" and symbolic.states <= job.max_states and not (fault and fault.is_shortest):
        with suppress(LimitError):
            return explored()
    if job.is_limit_given and not fault:
        job.check_states(symbolic.states)
    return Target(symbolic, program, system, is_complete=not fault)
