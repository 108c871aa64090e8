"""The machine on show: keeps its picture, live check and simulation level with the project."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar, cast

from textual.geometry import Region

from lotus_tui.analysis.check import Verdict, check
from lotus_tui.drawing import graph, sizes
from lotus_tui.model import edits
from lotus_tui.model.errors import CancelledError, EditError, LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model
from lotus_tui.model.run import Run
from lotus_tui.plugins.results import Result
from lotus_tui.runtime.simulation import Simulation
from lotus_tui.tui.debugger.panes import ChoicesPane, RunChartPane, TracePane, VariablesPane
from lotus_tui.tui.machine import needs, properties
from lotus_tui.tui.machine.fsp import Compiled
from lotus_tui.tui.machine.graph import GraphPane
from lotus_tui.tui.machine.pictures import Pictures
from lotus_tui.tui.machine.selection import SelectingView
from lotus_tui.tui.machine.table import TablePane
from lotus_tui.tui.probabilities.answers import Queries
from lotus_tui.tui.probabilities.pane import QueriesPane
from lotus_tui.tui.shell.fields import Field
from lotus_tui.tui.shell.pane import Pane
from lotus_tui.tui.source.text import ProgramText
from lotus_tui.tui.testing.pane import SuitePane

if TYPE_CHECKING:
    from lotus_tui.runtime.execution import Execution
    from lotus_tui.tui.shell.workbench import Workbench

T = TypeVar("T")
_LIVE_CHECK_SIZE = 20_000
_NOTHING = Machine.build("")


class MachineView(SelectingView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, _NOTHING)
        self.simulation: Simulation | None = None
        self.as_table = False
        self.as_chart: bool = False
        self.sought = ""
        self.graph, self.table = GraphPane(bench, self), TablePane(bench, self)
        self.choices, self.trace = ChoicesPane(bench, self), TracePane(bench, self)
        self.run_chart, self.variables = RunChartPane(bench, self), VariablesPane(bench, self)
        self.queries, self.query_table = Queries(bench), QueriesPane(bench, self)
        self.suite = SuitePane(bench)
        self.compiled = Compiled(bench)
        self.failure: LotusError | None = None
        """Why the process on show has no machine."""
        self.replayed: Run | None = None
        self._entry: Model | Process | None = None
        self._is_partial = False
        self.pictures: Pictures = Pictures(self)
        self.verdict: Verdict | None = None
        """None for a machine too large to check after every edit."""
        self._checked: Machine | None = None

    @property
    def panes(self) -> Sequence[Pane]:
        return (
            self.graph,
            self.table,
            self.choices,
            self.trace,
            self.run_chart,
            self.variables,
            self.query_table,
            self.suite,
        )

    @property
    def visible(self) -> Sequence[Pane]:
        if self.simulation:
            return self.choices, self.trace, self.run_chart if self.as_chart else self.graph
        return (self.table,) if self.as_table else (self.graph,)

    @property
    def hides_console(self) -> bool:
        return self.simulation is not None and self.execution is None

    def regions(self, stage: Region) -> Iterator[tuple[Pane, Region]]:
        if self.simulation is None:
            if self.suite.runs or self.queries.is_shown:
                pane = self.suite if self.suite.runs else self.query_table
                stage, table = stage.split_horizontal(-min(pane.wanted_height, stage.height // 2))
                yield pane, table
            yield from super().regions(stage)
        else:
            picture, lists = stage.split_horizontal(-min(9, max(4, (stage.height + 1) // 3)))
            choices, trace = lists.split_vertical(lists.width * (5 if self.execution else 6) // 11)
            if self.execution:
                variables, trace = trace.split_vertical(trace.width * 4 // 9)
                yield self.variables, variables
            yield from zip(self.visible, (choices, trace, picture), strict=True)

    @property
    def execution(self) -> Execution | None:
        """The simulation, if it is one with variables."""
        # Asked this way so that the interpreter is imported only by those who execute.
        return cast("Execution", self.simulation) if hasattr(self.simulation, "reads") else None

    @property
    def cycle_from(self) -> int | None:
        """Where the run being replayed starts to repeat, unless the user has left it."""
        run, simulation = self.replayed, self.simulation
        if run is None or run.cycle_from is None or simulation is None:
            return None
        return run.cycle_from if tuple(simulation.steps) == run.steps else None

    @property
    def exists(self) -> bool:
        return self.machine is not _NOTHING

    @property
    def is_whole(self) -> bool:
        return self.pictures.whole is not None

    @property
    def picture(self) -> graph.Picture | None:
        picture = self.pictures.plain
        return picture and self.queries.overlaid(picture)

    @property
    def shows_groups(self) -> bool:
        return self.is_whole and self.table not in self.visible

    def recentre(self) -> None:
        """Have a large machine drawn again, around the selected state."""
        self.pictures.neighbourhood = None

    async def prepare(self) -> None:
        machine = await self._machine_to_show()
        if machine is not self.machine:
            if machine.name != self.machine.name:
                self.trail.clear()
                if not machine.properties:
                    self._close_queries()
                self.graph.reset()
            await self._adopt(machine)
            # Compiling again numbers the states anew, so an old selection would mean nothing.
            remembered = self.bench.document.selections.get(machine.name)
            self.select_id(None if self.is_source else remembered)
        if not self._is_partial:
            await self._check_if_new()
            await self.pictures.draw_if_new()
        if self.simulation and self.simulation.state != self.state:
            self.select(self.simulation.state)
            self.recentre()
        await self.queries.refresh(machine)
        if self.table in self.visible:
            self.table.follow_selection()
        elif not self.is_whole and machine.state_count:
            self.pictures.draw_neighbourhood()
        await self.queries.overlay(machine, self.pictures.plain, self.query_table.cursor)

    async def _check_if_new(self) -> None:
        machine = self.machine
        if machine is not self._checked and _size(machine) <= _LIVE_CHECK_SIZE:
            self._checked = machine
            with suppress(CancelledError):
                self.verdict = await self.work("checking", lambda job: check(machine, job=job))

    async def _machine_to_show(self) -> Machine:
        entry = self.bench.document.entry
        if entry is not self._entry and isinstance(self._entry, Process):
            self.simulation = None
        self._entry, self.failure, self._is_partial = entry, None, False
        if not isinstance(entry, Process):
            if entry is None and self.bench.source.is_open:
                return self.machine
            return entry if isinstance(entry, Machine) else _NOTHING
        outcome = await self.compiled.outcome(entry)
        if self.simulation:
            # Its machine may be only the part that a walk or a search has met so far.
            self._is_partial = self.simulation.machine is not outcome
            return self.simulation.machine
        if isinstance(outcome, Machine):
            return outcome
        self.failure = outcome
        return self.machine if self.bench.source.is_open and outcome.line else _NOTHING

    @property
    def is_source(self) -> bool:
        """Whether what is on show comes from FSP, or would if the source could be read."""
        document = self.bench.document
        entry = document.entry
        return isinstance(entry, Process) or (entry is None and bool(document.project.program))

    @property
    def text(self) -> ProgramText:
        return ProgramText(self.bench)

    def stop_editing(self) -> None:
        """The picture was made for half the screen."""
        self.pictures.forget()
        self.graph.reset()

    async def edit(
        self,
        what: str,
        change: Callable[[Machine], Machine],
        *,
        moves: Mapping[int, tuple[int, int]] | None = None,
        amend: bool = False,
    ) -> None:
        """Make one undoable edit, leaving every other state where it is in the picture."""
        if self.is_source:
            raise EditError(needs.drawable(self.bench) or "")
        if edited := await self.work(what, lambda _: self.pictures.edited(change, moves)):
            await self._commit(what, *edited, amend=amend)

    async def work(self, title: str, task: Callable[[Job], T]) -> T:
        """Work that grows with the machine. For a small one it is too short for Esc to matter."""
        if sizes.reads_whole(self.machine):
            return task(Job())
        return await self.bench.work(title, task)

    async def lay_out_afresh(self) -> None:
        picture = await self.pictures.laid_out(afresh=True)
        if self.is_source:
            self.pictures.keep(self.machine, picture)
        else:
            placed = edits.place(self.machine, picture.cells, anew=True)
            await self._commit("lay out", placed, picture)
        self.graph.reset()

    async def toggle_whole(self) -> None:
        self.graph.reset()
        if self.is_whole:
            self.pictures.keep(self.machine, None)
            self.recentre()
        else:
            await self.pictures.draw_whole()

    def inherit(self, copy: Model) -> None:
        if isinstance(copy, Machine) and not self.is_source:
            self.pictures.keep(copy, self.pictures.whole)

    def as_seen(self) -> Model | None:
        picture = self.pictures.whole
        return edits.place(self.machine, picture.cells) if picture else None

    def properties(self) -> tuple[str, list[Field]]:
        return properties.fields_of(self) if self.machine.state_count else super().properties()

    def notes(self) -> list[str]:
        return properties.notes_on(self) if self.machine.state_count else []

    def _close_queries(self) -> None:
        self.queries.is_shown = False
        if self.bench.focus is self.query_table:
            self.bench.focus = None

    async def _adopt(self, machine: Machine) -> None:
        if _size(machine) > _LIVE_CHECK_SIZE:
            # Even a caption asks for these, and would sort every transition while painting.
            await self.bench.finish("indexing", lambda: (machine.successors, machine.predecessors))
        self.machine, self.pictures.neighbourhood = machine, None
        self.verdict = self._checked = None
        self.marked = set()
        self.suite.show(Result())
        if self.bench.focus is self.suite:
            self.bench.focus = None
        if self.simulation and self.simulation.machine is not machine:
            self.simulation = None

    async def _commit(
        self, what: str, machine: Machine, picture: graph.Picture | None, *, amend: bool = False
    ) -> None:
        state_id, transition = self.state_id, self.transition
        same_transitions = machine.transition_count == self.machine.transition_count
        self.pictures.keep(machine, picture)
        self.bench.record(what, self.bench.document.project.with_model(machine), amend=amend)
        await self._adopt(machine)
        self.select_id(state_id)
        if transition is not None and same_transitions:
            self.select_near(transition)


def _size(machine: Machine) -> int:
    return machine.state_count + machine.transition_count
