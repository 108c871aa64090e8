"""The value of each PCTL operator in every node.

Qualitative precomputation finds the values 0, 1 and infinity; a linear system gives the rest.
"""

from __future__ import annotations

import numpy as np

from lotus_tui.analysis.markov import elimination
from lotus_tui.analysis.markov.arithmetic import (
    FLOATS,
    SMALLEST,
    Calculator,
    Number,
    Numbers,
    UntrustedError,
    Values,
    WorkLimit,
)
from lotus_tui.analysis.markov.bounded import next_step, within
from lotus_tui.analysis.markov.equations import equations_of, visit_estimates
from lotus_tui.analysis.markov.problem import Prefix, Problem
from lotus_tui.model.column import Indices, Mask


def measure(problem: Problem, work_limit: WorkLimit) -> Values:
    calculator, goal = Calculator(problem.chain, work_limit), problem.goal
    steps = problem.query.steps
    match problem.query.measure:
        case "next":
            return next_step(calculator, goal)
        case "long_run":
            return _long_run(calculator, goal)
        case "arrival":
            return _expected_steps(calculator, goal)
        case "always" if steps is not None:
            return within(calculator, goal, goal, steps)
        case "always":
            # Not 1 - F !goal, which would cancel the digits of a small answer.
            safe = ~problem.chain.reaching(~goal, goal, work_limit.job)
            return _until(calculator, goal & ~safe, safe)
    moving = problem.constraint & ~goal
    if steps is None:
        return _until(calculator, moving, goal)
    return within(
        calculator, problem.chain.reaching(goal, moving, work_limit.job) & moving, goal, steps
    )


def mean_after(prefix: Prefix, origin: int, worth: Numbers, work_limit: WorkLimit) -> Number:
    """The mean of `worth` over the states where the action first ends, given that it happens."""
    chain, done = prefix.chain, prefix.done
    calculator = Calculator(chain, work_limit)
    at_end = np.where(done, worth[chain.state], calculator.ones(done))
    inside = chain.reaching(done & (at_end > 0), ~done, work_limit.job) & ~done
    weighted = _expected_reward(calculator, inside, calculator.expected(at_end))[origin]
    if calculator.arithmetic is FLOATS and weighted < SMALLEST:
        raise UntrustedError
    return weighted / _until(calculator, ~done, done).numbers[origin]


def _expected_reward(calculator: Calculator, inside: Mask, reward: Numbers) -> Numbers:
    """The expected sum of `reward` along a run until it leaves `inside`, as it surely does."""
    sums = calculator.ones(np.zeros_like(inside))
    if not inside.any():
        return sums
    equations = equations_of(calculator, inside, reward)
    if calculator.arithmetic is FLOATS:
        from lotus_tui.analysis.markov.certified import solve

        sums[inside] = solve(equations, calculator.work_limit.job)
    else:
        sums[inside] = elimination.eliminate(equations, calculator.work_limit)
    return sums


def _until(calculator: Calculator, moving: Mask, goal: Mask) -> Values:
    return _on_stopping(
        calculator, moving, calculator.probabilities(calculator.ones(goal), ~goal, goal)
    )


def _on_stopping(calculator: Calculator, moving: Mask, payoff: Values) -> Values:
    """The expected payoff of the first node outside `moving`; 0 for a run that never stops."""
    zero, one = _prob01(calculator, moving, ~moving & ~payoff.zero, ~moving & payoff.one)
    unknown = moving & ~zero & ~one
    numbers = np.where(moving, calculator.ones(one), payoff.numbers)
    if unknown.any():
        numbers[unknown] = _expected_reward(calculator, unknown, calculator.expected(numbers))[
            unknown
        ]
    return calculator.probabilities(numbers, zero, one)


def _prob01(calculator: Calculator, moving: Mask, some: Mask, full: Mask) -> tuple[Mask, Mask]:
    """Prob0 and Prob1: the nodes worth 0 and 1, given those with `some` or `full` payoff."""
    chain, job = calculator.chain, calculator.work_limit.job
    zero = ~chain.reaching(some, moving, job)
    return zero, ~chain.reaching(zero | (some & ~full), moving, job)


def _expected_steps(calculator: Calculator, goal: Mask) -> Values:
    _, sure = _prob01(calculator, ~goal, goal, goal)
    numbers = _expected_reward(calculator, sure & ~goal, calculator.ones(sure))
    return Values(numbers, goal, np.zeros_like(goal), ~sure)


def _long_run(calculator: Calculator, goal: Mask) -> Values:
    """Each bottom component's share of time in `goal`, weighted by the chance of ending there."""
    chain = calculator.chain
    component = chain.bottom_components(calculator.work_limit.job)
    bottom = component >= 0
    some = bottom & chain.nodes(component[bottom & goal])[component]
    mixed = some & chain.nodes(component[bottom & ~goal])[component]
    shares = calculator.ones(some)
    if mixed.any():
        shares[mixed] = _shares_of_time(calculator, component, mixed, goal)
    return _on_stopping(calculator, ~bottom, calculator.probabilities(shares, ~some, some & ~mixed))


def _shares_of_time(calculator: Calculator, component: Indices, nodes: Mask, goal: Mask) -> Numbers:
    """Renewal-reward: time in `goal` over all time, between two visits to one root.

    This holds for periodic components too.
    """
    chain = calculator.chain
    visits = visit_estimates(chain.size, chain.source, chain.target, chain.floats[chain.code])
    busiest_last = np.flatnonzero(nodes)[np.argsort(visits[nodes], kind="stable")]
    rank = np.zeros(chain.size, np.intp)
    np.maximum.at(rank, component[busiest_last], np.arange(len(busiest_last)))
    root = busiest_last[rank[component[nodes]]]
    away = nodes & ~chain.nodes(root)

    def per_round(counted: Mask) -> Numbers:
        reward = calculator.ones(counted)
        inside = chain.reaching(counted & away, away, calculator.work_limit.job)
        total: Numbers = reward + calculator.expected(_expected_reward(calculator, inside, reward))
        return total[root]

    shares: Numbers = per_round(goal) / per_round(nodes)
    return shares
