"""The limits on the size of a test suite and on the search for it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.text import counted

Steps = tuple[int, ...]
"""A test, as transition numbers."""

MAX_TARGETS = 500_000
MAX_TESTS = 100_000
MAX_STEPS = 5_000_000
MAX_SEARCHED = 2_000_000
MAX_COMPARED = 3_000


def check(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise LimitError(f"more than {limit:,} {what}, which is the limit; {advice}")


def check_steps(count: int, advice: str) -> None:
    check(count, MAX_STEPS, "steps in the suite", advice)


def gathered(tests: Iterable[Sequence[int]], job: Job, advice: str) -> list[Steps]:
    kept: list[Steps] = []
    steps = 0
    for test in tests:
        job.spend(len(test), lambda: counted(len(kept), "test"))
        kept.append(tuple(test))
        steps += len(test)
        check(len(kept), MAX_TESTS, "tests", advice)
        check_steps(steps, advice)
    return kept
