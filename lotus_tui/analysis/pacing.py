"""Keeping a plain loop cancellable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from lotus_tui.model.job import Job

ITEMS_PER_TICK = 1024

T = TypeVar("T")


def paced(items: Iterable[T], job: Job) -> Iterator[T]:
    """`items`, with a checkpoint every so often. A list may grow meanwhile."""
    for count, item in enumerate(items, 1):
        if not count % ITEMS_PER_TICK:
            job.tick()
        yield item
