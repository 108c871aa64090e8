"""FSP processes compiled for showing: at once if they are small, and otherwise only on request."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from lotus_tui.model.errors import LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

SHOWN_AT_ONCE = 20_000


class Compiled:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._outcomes: WeakKeyDictionary[Process, Machine | LotusError] = WeakKeyDictionary()

    async def outcome(self, process: Process) -> Machine | LotusError:
        if process not in self._outcomes:
            try:
                await self.build(process, Job(SHOWN_AT_ONCE))
            except LotusError as error:
                self._outcomes[process] = error.with_traceback(None)
        return self._outcomes[process]

    async def build(self, process: Process, job: Job | None = None) -> Machine:
        def task(job: Job) -> Machine:
            return process.program.machine(process.name, job)

        # While the source is being typed, its warnings would be repeated after every key.
        quiet = self._bench.source.is_open
        machine = await self._bench.work(f"compiling {process.name}", task, job, quiet=quiet)
        self._outcomes[process] = machine
        return machine
