"""From the rules of a part to the graph of its traces."""

from __future__ import annotations

from lotus_tui.scenarios.graph import COMPLETE, DEAD, Graph, build
from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.rules import Rules, State

_STEPS_BEFORE_SCOUTING = 50_000
_SCOUTED_DEPTH = 2_000
_NARROW = 8


def graph_of(rules: Rules, budget: Budget) -> Graph:
    scout_at: int | None = budget.steps + _STEPS_BEFORE_SCOUTING

    def expand(state: State) -> tuple[list[tuple[int, State]], int | None]:
        nonlocal scout_at
        if scout_at is not None and budget.steps > scout_at:
            scout_at = None
            _scout(rules, budget)
        steps = rules.successors(state, budget)
        if any(rules.is_complete(situation, budget) for situation in state):
            return steps, COMPLETE
        return steps, None if steps else DEAD

    start: State = (rules.start,)
    return build(start, expand, budget)


def _scout(rules: Rules, budget: Budget) -> None:
    """Refuse a hopeless chart early: n steps that can happen in any order make 2^n states."""
    steps = rules.successors((rules.start,), budget)
    widest = _NARROW
    for _ in range(_SCOUTED_DEPTH):
        if not steps:
            return
        if len(steps) > widest:
            widest = len(steps)
            width = _concurrent_steps(rules, steps, budget)
            budget.job.check_states(2**width)
            budget.foresee(width * 2**width // 2)
        steps = max((rules.successors(after, budget) for _, after in steps), key=len)


def _concurrent_steps(rules: Rules, steps: list[tuple[int, State]], budget: Budget) -> int:
    """How many of `steps` can be taken in turn, each using up itself and no other."""
    waiting = {step for step, _ in steps}
    offered = dict(steps)
    taken = 0
    for step, _ in steps:
        after = dict(rules.successors(offered[step], budget))
        if waiting - after.keys() == {step}:
            waiting.remove(step)
            offered = after
            taken += 1
            if 2**taken > budget.most_steps:
                break
    return taken
