"""A long native call, run in a thread so that its job can still be cancelled."""

from __future__ import annotations

import atexit
import weakref
from collections.abc import Callable
from threading import Event, Thread, current_thread
from typing import Generic, TypeVar

from lotus_tui.model.job import Job

_SECONDS_PER_TICK = 0.05

T = TypeVar("T")

_holders: dict[Thread, Event] = {}
"""The threads of `Awaited`, each with the event that lets it end."""


class Awaited(Generic[T]):
    """The result of a call that releases the GIL. If the job is cancelled, the call runs on alone.

    The call's thread stays to drop the result, since SuperLU frees memory only in the thread
    that allocated it.
    """

    def __init__(self, call: Callable[[], T], job: Job) -> None:
        self._results: list[T] = []
        faults: list[Exception] = []
        done, unwanted = Event(), Event()
        weakref.finalize(self, unwanted.set)
        thread = Thread(
            target=_hold, args=(call, self._results, faults, done, unwanted), daemon=True
        )
        _holders[thread] = unwanted
        thread.start()
        while not done.wait(_SECONDS_PER_TICK):
            job.tick()
        if faults:
            raise faults.pop()

    def result(self) -> T:
        return self._results[0]


def _hold(
    call: Callable[[], T], results: list[T], faults: list[Exception], done: Event, unwanted: Event
) -> None:
    try:
        results.append(call())
    except Exception as fault:
        faults.append(fault)
    done.set()
    unwanted.wait()
    results.clear()
    del _holders[current_thread()]


@atexit.register
def _end_holders() -> None:
    """SuperLU crashes if the interpreter is taken down around it."""
    for thread, unwanted in _holders.copy().items():
        unwanted.set()
        thread.join()
