"""From the rules of a part to the graph of its traces."""

from __future__ import annotations

from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.rules import Rules, State
from lotus_tui.scenarios.size_estimate import scout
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
