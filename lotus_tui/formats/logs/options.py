"""What the user may say about a log that the file itself leaves open."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Layout = Literal["traces", "table"]
TimeFormat = Literal["dmy", "mdy", "ymd", "point", "comma"]
NO_TIME = "none"


@dataclass(frozen=True)
class Options:
    """A column is given by its name, or by its number from 1."""

    case: str | None = None
    activity: str | None = None
    time: str | None = None
    """`NO_TIME` keeps the order of the file."""
    layout: Layout | None = None
    time_format: TimeFormat | None = None
    known_actions: frozenset[str] = frozenset()
    """The model's actions, if there is one: lines that hold nothing else are traces."""

    @property
    def names_columns(self) -> bool:
        return bool(self.case or self.activity or self.time not in (None, NO_TIME))
