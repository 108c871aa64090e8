"""Long work in a thread, while the app shows progress and listens for Esc."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

from lotus_tui.model.errors import CancelledError
from lotus_tui.model.job import Job
from lotus_tui.tui.shell.bars import hints
from lotus_tui.tui.terminal.keyboard import Gesture, Press
from lotus_tui.tui.terminal.lines import Line, spread

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

T = TypeVar("T")

_TICK_SECONDS = 0.25
# Keys pressed this soon were typed ahead. Later ones were not meant for what follows the work.
_TYPE_AHEAD_SECONDS = 2.0
_STOP_KEYS = (Press("escape"), Press("ctrl+c"))


async def run(bench: Workbench, title: str, task: Callable[[Job], T], job: Job) -> T:
    progress = [""]
    job.on_progress = lambda text: progress.__setitem__(0, text)
    outcome = await _started(lambda: task(job))
    if outcome.done():
        return outcome.result()
    listener = asyncio.create_task(_until_stopped(bench))
    keys = hints([("esc", "stop")])
    try:
        await _show_until(bench, lambda: f"{title}… {progress[0]}", keys, outcome, listener)
    finally:
        if not outcome.done():
            job.cancel()
        listener.cancel()
        await asyncio.wait([listener])
    if outcome.cancel() or isinstance(outcome.exception(), CancelledError):
        raise CancelledError(f"{title}: stopped")
    return outcome.result()


async def finish(bench: Workbench, title: str, task: Callable[[], T]) -> T:
    """For a bounded task that the app cannot go on without. Every key waits its turn."""
    outcome = await _started(task)
    await _show_until(bench, lambda: f"{title}…", [], outcome)
    return outcome.result()


async def _started(task: Callable[[], T]) -> asyncio.Future[T]:
    """Most work ends within a tick, and then nothing flashes on the screen."""
    outcome = asyncio.wrap_future(in_thread(task))
    await asyncio.wait([outcome], timeout=_TICK_SECONDS)
    return outcome


async def _show_until(
    bench: Workbench, progress: Callable[[], str], keys: Line, *endings: asyncio.Future[Any]
) -> None:
    start = time.monotonic()

    def content(width: int) -> Line:
        # Work that reports nothing is then still seen to be alive.
        seconds = int(time.monotonic() - start)
        clock = [(f"  {seconds} s ", "muted")] if seconds else []
        return spread([(f" {progress()}", "")], [*clock, *keys], width)

    with bench.footer_showing(content):
        while not any(each.done() for each in endings):
            bench.sync()
            await asyncio.wait(endings, timeout=_TICK_SECONDS, return_when="FIRST_COMPLETED")


def in_thread(task: Callable[[], T]) -> Future[T]:
    """A daemon thread, unlike a pool's, cannot keep the program from exiting."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(task())
        except Exception as failure:
            future.set_exception(failure)

    threading.Thread(target=work, daemon=True).start()
    return future


async def _until_stopped(bench: Workbench) -> None:
    """Return on Esc. If the work ends first, keys typed ahead go back in the queue."""
    ahead: list[Press | Gesture] = []
    deadline = time.monotonic() + _TYPE_AHEAD_SECONDS
    try:
        while (event := await bench.keyboard.get(busy=True)) not in _STOP_KEYS:
            if time.monotonic() < deadline:
                ahead.append(event)
    except asyncio.CancelledError:
        bench.keyboard.put_all(ahead, first=True)
