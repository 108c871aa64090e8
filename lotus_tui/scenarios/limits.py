"""The limits on a chart's size, and on the work of one query."""

from __future__ import annotations

import sys

from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import MAX_STATES, Job

MOST_EVENTS = 100_000
"""With loops unrolled."""
MOST_CHOICES = 10_000
"""Each `alt`, each `opt`, and each round that a loop may leave out."""


class StepCounter:
    """Holds one query to the step limit, since time follows steps more closely than states."""

    def __init__(self, job: Job | None = None) -> None:
        self.job = job or Job()
        self.most_steps = max(self.job.max_states, MAX_STATES) // 2
        self.steps = 0

    @staticmethod
    def unlimited() -> StepCounter:
        """For work on states that have already been explored within the limits."""
        return StepCounter(Job(max_states=sys.maxsize))

    def spend(self, steps: int) -> None:
        self.steps += steps
        # A step is a small share of the work on a state, so it counts as half a turn.
        self.job.spend(steps / 2, self._progress)
        if self.steps > self.most_steps:
            self.check(self.steps)

    def _progress(self) -> str:
        return f"{self.steps:,} steps"

    def check(self, steps: int) -> None:
        """Refuse work that is known to need this many steps."""
        if steps > self.most_steps:
            raise LimitError(
                f"more than {self.most_steps:,} steps between states, which is the limit for "
                f"a chart; raise it with --max-states above {2 * self.most_steps}"
            )
