"""A value that may be slow to make, and that no key should wait for."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from lotus_tui.tui.shell.workers import in_thread

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

T = TypeVar("T")


class Background(Generic[T]):
    """Keeps the last value made. One is made at a time, so typing cannot pile up threads."""

    def __init__(self, bench: Workbench, on_ready: Callable[[], None]) -> None:
        self._bench, self._on_ready = bench, on_ready
        self._made: tuple[object, T | None] | None = None
        self._is_busy = False

    def get(self, key: object, make: Callable[[], T], *, is_slow: bool) -> T | None:
        """The value for `key`, or None until `on_ready` says to ask again."""
        if self._made and self._made[0] == key:
            return self._made[1]
        if not is_slow:
            self._made = key, make()
            return self._made[1]
        if not self._is_busy:
            self._is_busy = True
            asyncio.wrap_future(in_thread(make)).add_done_callback(partial(self._keep, key))
        return None

    def _keep(self, key: object, outcome: asyncio.Future[T]) -> None:
        async def report() -> None:
            await outcome

        if has_failed := outcome.exception() is not None:
            self._bench.keyboard.put(report)
        self._made, self._is_busy = (key, None if has_failed else outcome.result()), False
        self._on_ready()
