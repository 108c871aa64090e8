"""The limits that keep a chart's time and memory sane."""

from __future__ import annotations

import sys

from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import MAX_STATES, Job

MOST_EVENTS = 100_000
"""With loops unrolled."""
MOST_CHOICES = 10_000
"""Each `alt`, each `opt`, and each round that a loop may leave out."""

_STEPS_BETWEEN_TICKS = 2_000


class StepCounter:
    """Counts the work of one query. Time follows steps more closely than it follows states."""

    def __init__(self, job: Job | None = None) -> None:
        self.job = job or Job()
        self.most_steps = max(self.job.max_states, MAX_STATES) // 2
        self.steps = 0
        self._next_tick = 0

    @staticmethod
    def unlimited() -> StepCounter:
        """For going again over ground that has been explored within the limits."""
        return StepCounter(Job(max_states=sys.maxsize))

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps >= self._next_tick:
            self._next_tick = self.steps + _STEPS_BETWEEN_TICKS
            self.job.tick(f"{self.steps:,} steps")
            self.check(self.steps)

    def check(self, steps: int) -> None:
        """Refuse work that is known to need this many steps."""
        if steps > self.most_steps:
            raise LimitError(
                f"more than {self.most_steps:,} steps between states, which is the limit for "
                f"a chart; raise it with --max-states above {2 * self.most_steps}"
            )
