"""From the rules of a part to the graph of its traces."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, zip_longest
from math import sqrt
from typing import TypeAlias

from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.semantics import Rules, State
from lotus_tui.scenarios.trace_dfa import COMPLETE, DEAD, Graph, build

_STEPS_BEFORE_SCOUTING = 50_000


def graph_of(rules: Rules, budget: Budget) -> Graph:
    scout_at: int | None = budget.steps + _STEPS_BEFORE_SCOUTING

    def expand(state: State) -> tuple[list[tuple[int, State]], int | None]:
        nonlocal scout_at
        if scout_at is not None and budget.steps > scout_at:
            scout_at = None
            scout(rules, budget)
        steps = rules.successors(state, budget)
        if any(rules.is_complete(situation, budget) for situation in state):
            return steps, COMPLETE
        return steps, None if steps else DEAD

    start: State = (rules.start,)
    return build(start, expand, budget)


_Steps: TypeAlias = list[tuple[int, State]]
_Walk: TypeAlias = list[tuple[State, int]]
"""Each state passed, and the number of steps out of it."""

_STEPS_FOR_A_WALK = 100_000
_NARROW = 8
_LONG_RUN = 200
_SAMPLES = 6
_FIRST_WALKS = 16
_STEPS_FOR_ALL_WALKS = 300_000
_MEETINGS_ALLOWED_FOR = 4
"""Added to those seen, in case the walks were lucky."""


def scout(rules: Rules, budget: Budget) -> None:
    _seek_width(rules, budget)
    _seek_long_runs(rules, budget)
    _seek_bulk(rules, budget)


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


def _seek_bulk(rules: Rules, budget: Budget) -> None:
    """Random walks that seldom meet have many states to walk in, as in the birthday problem."""
    own, draw = Budget(budget.job), random.Random(0)
    walks: list[_Walk] = []
    least = 0.0
    while own.steps < _STEPS_FOR_ALL_WALKS:
        walks.append(_random_walk(rules, draw, own))
        if len(walks) >= _FIRST_WALKS and len(walks).bit_count() == 1:
            earlier, least = least, _least_steps(walks)
            budget.foresee(int(least))
            # Twice the walks show little more once they meet often.
            if least < 1.3 * earlier:
                return


def _random_walk(rules: Rules, draw: random.Random, budget: Budget) -> _Walk:
    state: State = (rules.start,)
    walk = []
    while budget.steps < _STEPS_FOR_ALL_WALKS and (steps := rules.successors(state, budget)):
        walk.append((state, len(steps)))
        state = draw.choice(steps)[1]
    return walk


def _least_steps(walks: list[_Walk]) -> float:
    """Two walks meet least often if all states are as likely, so uneven odds only lower this."""
    visits = Counter(state for walk in walks for state, _ in walk)
    total = 0.0
    for places in zip_longest(*walks):
        level = list(filter(None, places))
        meetings = sum(visits[state] - 1 for state, _ in level) + _MEETINGS_ALLOWED_FOR
        total += sum(sqrt(steps) for _, steps in level) ** 2 / meetings
    return total * (len(walks) - 1) / len(walks)
