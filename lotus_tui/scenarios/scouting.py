"""Refusing a hopeless chart early, from a few walks through it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import TypeAlias

from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.rules import Rules, State

_Steps: TypeAlias = list[tuple[int, State]]

_STEPS_FOR_A_WALK = 100_000
_NARROW = 8
_LONG_RUN = 200
_SAMPLES = 6


def scout(rules: Rules, budget: Budget) -> None:
    _seek_width(rules, budget)
    _seek_long_runs(rules, budget)


def _seek_width(rules: Rules, budget: Budget) -> None:
    """n steps that can happen in any order make 2^n states."""
    give_up = budget.steps + _STEPS_FOR_A_WALK
    steps = rules.successors((rules.start,), budget)
    widest = _NARROW
    while steps and budget.steps < give_up:
        if len(steps) > widest:
            widest = len(steps)
            most = budget.most_steps.bit_length()
            forwards = _in_turn(rules, steps, [step for step, _ in steps[: 2 * most]], budget)
            width = len(_in_turn(rules, steps, forwards[::-1], budget))
            budget.job.check_states(2**width)
            budget.foresee(width * 2**width // 2)
        onward = (rules.successors(after, budget) for _, after in steps[:_NARROW] + steps[-1:])
        steps = max(onward, key=len)


def _in_turn(rules: Rules, steps: _Steps, order: Iterable[int], budget: Budget) -> list[int]:
    """Those of `order` that can be taken one by one, each using up itself and no other."""
    offered = dict(steps)
    taken = []
    for step in order:
        after = dict(rules.successors(offered[step], budget))
        if offered.keys() - after.keys() == {step}:
            taken.append(step)
            offered = after
    return taken


def _seek_long_runs(rules: Rules, budget: Budget) -> None:
    """An instance that can run n steps ahead of the others makes about n²/2 states."""
    give_up = budget.steps + _STEPS_FOR_A_WALK
    state: State = (rules.start,)
    while budget.steps < give_up and (steps := rules.successors(state, budget)):
        runners = rules.steps.all[steps[0][0]].instances
        run = _run(rules, steps[0][1], runners, True, budget)
        state = run[-1]
        if len(run) >= _LONG_RUN:
            gap = len(run) // _SAMPLES
            spent = budget.steps
            lags = [len(_run(rules, at, runners, False, budget)) for at in run[gap - 1 :: gap]]
            states = gap * sum(map(min, pairwise(lags)))
            budget.job.check_states(states)
            budget.foresee(states * (budget.steps - spent) // sum(lags))


def _run(
    rules: Rules, start: State, instances: frozenset[str], theirs: bool, budget: Budget
) -> list[State]:
    """The states along a walk by the steps of `instances` alone, or by those of all others."""
    states = [start]
    for state in states:
        states += [
            after
            for step, after in rules.successors(state, budget)
            if instances.isdisjoint(rules.steps.all[step].instances) != theirs
        ][:1]
    return states
