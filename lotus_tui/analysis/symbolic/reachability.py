"""Finds the reachable states, in whichever direction of the level order does better.

Turning an order upside down can change the work many times over, and no rule tells which way is
right. So if the first does not finish soon the two take turns, until one is clearly the better.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from lotus_tui.analysis.symbolic.events import Observer
from lotus_tui.analysis.symbolic.state_space import StateSpace
from lotus_tui.model.job import Job
from lotus_tui.model.program import System

_FIRST_TURN = 500_000
_LAST_TURN = 1_000_000


def reachable_space(system: System, job: Job, observers: Sequence[Observer] = ()) -> StateSpace:
    """A state space whose `reachable` has been worked out."""
    spaces = [StateSpace(system, job, observers)]
    if finishes(spaces[0], _FIRST_TURN):
        return spaces[0]
    spaces.append(StateSpace(system, job, observers, upside_down=True))
    for at, work in (1, _FIRST_TURN), (0, _LAST_TURN), (1, _LAST_TURN):
        if finishes(spaces[at], work):
            return spaces[at]
    spaces = [max(spaces, key=StateSpace.least_tuples)]
    finishes(spaces[0], inf)
    return spaces[0]


def finishes(space: StateSpace, work: float) -> bool:
    """Goes on looking for the reachable states; whether this much more work finds them all."""
    return space.forest.within(work, lambda: space.reachable) is not None
