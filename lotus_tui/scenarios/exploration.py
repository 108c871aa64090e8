"""Exploring one part of a chart into the DFA of its traces.

Once that has taken a while, two probes look for a lower bound on the size, so that a chart far past
the limits is refused early.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import TypeAlias

from lotus_tui.scenarios.limits import StepCounter
from lotus_tui.scenarios.semantics import Semantics, State
from lotus_tui.scenarios.trace_dfa import COMPLETE, DEAD, TraceDfa, build

_STEPS_BEFORE_PROBING = 50_000


def trace_dfa_of(semantics: Semantics, counter: StepCounter) -> TraceDfa:
    """The minimal DFA of the part's complete traces and deadlocks, by subset construction."""
    probe_at: int | None = counter.steps + _STEPS_BEFORE_PROBING

    def expand(state: State) -> tuple[list[tuple[int, State]], int | None]:
        nonlocal probe_at
        if probe_at is not None and counter.steps > probe_at:
            probe_at = None
            _probe_width(semantics, counter)
            _probe_long_runs(semantics, counter)
        steps = semantics.successors(state, counter)
        if any(semantics.is_complete(configuration, counter) for configuration in state):
            return steps, COMPLETE
        return steps, None if steps else DEAD

    start: State = (semantics.start,)
    return build(start, expand, counter)


_Steps: TypeAlias = list[tuple[int, State]]

_STEPS_FOR_A_WALK = 100_000
_NARROW = 8
_LONG_RUN = 200
_SAMPLES = 6


def _probe_width(semantics: Semantics, counter: StepCounter) -> None:
    """Walks greedily towards many concurrent steps, since n of them make 2^n states."""
    give_up = counter.steps + _STEPS_FOR_A_WALK
    steps = semantics.successors((semantics.start,), counter)
    widest = _NARROW
    while steps and counter.steps < give_up:
        if len(steps) > widest:
            widest = len(steps)
            most = counter.most_steps.bit_length()
            forwards = _in_turn(semantics, steps, [step for step, _ in steps[: 2 * most]], counter)
            width = len(_in_turn(semantics, steps, forwards[::-1], counter))
            counter.job.check_states(2**width)
            counter.check(width * 2**width // 2)
        onward = (semantics.successors(after, counter) for _, after in steps[:_NARROW] + steps[-1:])
        steps = max(onward, key=len)


def _in_turn(
    semantics: Semantics, steps: _Steps, order: Iterable[int], counter: StepCounter
) -> list[int]:
    """Those of `order` that can be taken one by one, each using up itself and no other."""
    offered = dict(steps)
    taken = []
    for step in order:
        after = dict(semantics.successors(offered[step], counter))
        if offered.keys() - after.keys() == {step}:
            taken.append(step)
            offered = after
    return taken


def _probe_long_runs(semantics: Semantics, counter: StepCounter) -> None:
    """Seeks an instance that can run n steps ahead of the others, which makes n²/2 states."""
    give_up = counter.steps + _STEPS_FOR_A_WALK
    state: State = (semantics.start,)
    while counter.steps < give_up and (steps := semantics.successors(state, counter)):
        runners = semantics.steps.all[steps[0][0]].instances
        run = _run(semantics, steps[0][1], runners, True, counter)
        state = run[-1]
        if len(run) >= _LONG_RUN:
            gap = len(run) // _SAMPLES
            spent = counter.steps
            lags = [len(_run(semantics, at, runners, False, counter)) for at in run[gap - 1 :: gap]]
            states = gap * sum(map(min, pairwise(lags)))
            counter.job.check_states(states)
            counter.check(states * (counter.steps - spent) // sum(lags))


def _run(
    semantics: Semantics,
    start: State,
    instances: frozenset[str],
    theirs: bool,
    counter: StepCounter,
) -> list[State]:
    """The states along a walk by the steps of `instances` alone, or by those of all others."""
    states = [start]
    for state in states:
        states += [
            after
            for step, after in semantics.successors(state, counter)
            if instances.isdisjoint(semantics.steps.all[step].instances) != theirs
        ][:1]
    return states
