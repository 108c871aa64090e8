"""What long work is given: a limit, a cancel flag, and somewhere to report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from lotus_tui.model.errors import CancelledError, LimitError

MAX_STATES = 5_000_000


@dataclass
class Job:
    """One run of an operation. It may be cancelled from another thread."""

    max_states: int = MAX_STATES
    on_progress: Callable[[str], None] | None = None
    warnings: list[str] = field(default_factory=list)
    _cancelled: Event = field(default_factory=Event, init=False, repr=False)

    def cancel(self) -> None:
        self._cancelled.set()

    def tick(self, progress: str = "") -> None:
        """Called between pieces of work: stops if cancelled, and reports `progress`."""
        if self._cancelled.is_set():
            raise CancelledError("stopped")
        if progress and self.on_progress:
            self.on_progress(progress)

    def check_states(self, count: int) -> None:
        if count > self.max_states:
            raise LimitError(
                f"more than {self.max_states:,} states, which is the state limit; "
                "raise it with --max-states"
            )

    def warn(self, message: str) -> None:
        """Tell the user something that does not stop the work."""
        if message not in self.warnings:
            self.warnings.append(message)
