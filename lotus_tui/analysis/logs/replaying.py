"""Which traces of a log a machine can perform, and how often each transition is used."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from lotus_tui.analysis.logs.following import Departure, Follower
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.log import Case, Log
from lotus_tui.model.machine import Machine

_TRACES_A_TICK = 1024


class Misfit(NamedTuple):
    """A trace that the machine cannot perform."""

    case: Case
    departure: Departure
    skipped: list[tuple[int, int]]
    """Each event that does not fit: its place in the trace, and the state that it met."""


@dataclass(frozen=True)
class Replay:
    misfits: list[Misfit]
    uses: Counter[int]
    """By transition number. An event that does not fit is skipped, and its trace goes on."""
    has_branched: bool
    """Whether an event could be taken in several ways, of which `uses` counts one."""


def replay(machine: Machine, log: Log, job: Job | None = None) -> Replay:
    """Guards and probabilities are ignored, and a trace may end in any state."""
    if not machine.state_count:
        raise InputError(f"{machine.name} has no states to replay a log on")
    job = job or Job()
    follower, uses, faults = Follower(machine, job), Counter[int](), {}
    for number, (trace, count) in enumerate(log.variants.items()):
        if number % _TRACES_A_TICK == 0:
            job.tick(f"replayed {number:,} of {len(log.variants):,} distinct traces")
        steps, skipped, departure = follower.fit(trace)
        uses.update(steps * count)
        if departure:
            faults[trace] = departure, skipped
    cases = job.each(log.cases)
    misfits = [Misfit(case, *fault) for case in cases if (fault := faults.get(case.actions))]
    return Replay(misfits, uses, follower.has_branched)
