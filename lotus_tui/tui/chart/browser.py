"""The traces being browsed: which ones, and those marked for export."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from lotus_tui.model.job import Job

if TYPE_CHECKING:
    from lotus_tui.scenarios import Filter, TraceSpace


class Browser:
    def __init__(self, space: TraceSpace, wanted: Filter, grouped: bool, job: Job) -> None:
        self.space, self.wanted, self.grouped = space, wanted, grouped
        self.listing = (space.charts if grouped else space.select)(wanted, job)
        self.at = lru_cache(256)(self.listing.at)
        self.marked: set[int] = set()

    @property
    def noun(self) -> str:
        return "chart" if self.grouped else "trace"

    @property
    def filter_words(self) -> list[str]:
        kind = {True: ["deadlocking"], False: ["complete"], None: []}[self.wanted.deadlocks]
        return [*kind, *self.wanted.contains, *(f"{a} < {b}" for a, b in self.wanted.before)]
