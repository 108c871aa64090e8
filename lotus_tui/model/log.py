"""A log: what a system was seen to do, and where in a file each event stands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

Actions = tuple[str, ...]


class Case(NamedTuple):
    """One trace of a log."""

    actions: Actions
    line: int
    name: str = ""
    event_lines: Sequence[int] = ()
    """Empty when the whole trace is on `line`."""

    def line_of(self, event: int) -> int:
        return self.event_lines[event] if self.event_lines else self.line


@dataclass(frozen=True, eq=False)
class Log:
    file: str
    cases: Sequence[Case]
    layout: str = "one trace a line"
    """How the file was understood, in words for the user."""

    @cached_property
    def variants(self) -> Counter[Actions]:
        """The distinct traces in order of appearance, and how often each occurs."""
        return Counter(case.actions for case in self.cases)

    @cached_property
    def event_count(self) -> int:
        return sum(len(trace) * count for trace, count in self.variants.items())

    @cached_property
    def alphabet(self) -> frozenset[str]:
        return frozenset[str]().union(*self.variants)
