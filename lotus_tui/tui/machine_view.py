"""The machine on show: its picture, its selection, its live check and any simulation of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from textual.geometry import Region

from lotus_tui.analysis.check import Verdict, check
from lotus_tui.drawing import graph, sizes
from lotus_tui.model import edits, grouping
from lotus_tui.model.errors import EditError, LotusError, listing
from lotus_tui.model.machine import Group, Machine
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model
from lotus_tui.model.run import Run
from lotus_tui.plugins.results import Result
from lotus_tui.runtime.simulation import Simulation
from lotus_tui.tui import needs, properties
from lotus_tui.tui.panes.fields import Field
from lotus_tui.tui.panes.graph import GraphPane
from lotus_tui.tui.panes.pane import Pane
from lotus_tui.tui.panes.queries import QueriesPane
from lotus_tui.tui.panes.simulator import ChoicesPane, RunChartPane, TracePane, VariablesPane
from lotus_tui.tui.panes.suite import SuitePane
from lotus_tui.tui.panes.table import TablePane
from lotus_tui.tui.pictures import Pictures
from lotus_tui.tui.processes import Compiled
from lotus_tui.tui.queries import Queries
from lotus_tui.tui.texts import ProgramText
from lotus_tui.tui.views import View

if TYPE_CHECKING:
    from lotus_tui.runtime.execution import Execution
    from lotus_tui.tui.workbench import Workbench

_LIVE_CHECK_SIZE = 20_000
_NOTHING = Machine.build("")


class MachineView(View):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.machine: Machine = _NOTHING
        self.state = 0
        self.transition: int | None = None
        self.marked: set[int] = set()
        self.trail: list[int] = []
        """The ids of the states walked away from."""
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
        self._verdict: Verdict | None = None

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
        picture = self.pictures.whole or self.pictures.neighbourhood
        return picture and self.queries.overlaid(self.machine, picture, self.query_table.cursor)

    @property
    def verdict(self) -> Verdict | None:
        """None for a machine too large to check after every edit."""
        size = self.machine.state_count + self.machine.transition_count
        if self._verdict is None and size <= _LIVE_CHECK_SIZE and not self._is_partial:
            self._verdict = check(self.machine)
        return self._verdict

    @property
    def state_id(self) -> int | None:
        return int(self.machine.ids[self.state]) if self.machine.state_count else None

    @property
    def group(self) -> Group | None:
        """The closed group that stands for the selected state in the picture, if one does."""
        return self._cover(self.state) if self.machine.groups else None

    @property
    def key(self) -> int | None:
        """The id of what is selected in the picture: a state or a closed group."""
        return self.key_of(self.state) if self.machine.state_count else None

    def key_of(self, state: int) -> int:
        group = self._cover(state) if self.machine.groups else None
        return group.id if group else int(self.machine.ids[state])

    def state_at(self, key: int | None) -> int | None:
        """The state of an id; for a group, its first."""
        for group in self.machine.groups:
            if group.id == key:
                return grouping.states_in(self.machine, group)[0]
        return None if key is None else self.machine.state_with_id(key)

    def _cover(self, state: int) -> Group | None:
        is_outlined = self.is_whole and self.table not in self.visible
        return grouping.cover(self.machine, self.machine.looks[state]) if is_outlined else None

    def select(self, state: int, transition: int | None = None) -> None:
        self.state, self.transition = state, transition
        if self.state_id is not None:
            self.bench.document.selections[self.machine.name] = self.state_id

    def select_id(self, state_id: int | None) -> None:
        found = self.state_at(state_id)
        self.select(self.machine.initial if found is None else found)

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
            self._adopt(machine)
            # Compiling again numbers the states anew, so an old selection would mean nothing.
            remembered = self.bench.document.selections.get(machine.name)
            self.select_id(None if self.is_source else remembered)
        if not self._is_partial:
            await self.pictures.draw_if_new()
        if self.simulation and self.simulation.state != self.state:
            self.select(self.simulation.state)
            self.recentre()
        await self.queries.refresh(machine)
        if self.table in self.visible:
            self.table.follow_selection()
        elif not self.is_whole and machine.state_count:
            self.pictures.draw_neighbourhood()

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

    def edit(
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
        picture = self.pictures.whole
        seen = edits.place(self.machine, picture.cells) if picture else self.machine
        machine = change(seen)
        if machine is seen and not moves:
            return
        if picture and sizes.can_draw(machine):
            machine = edits.place(machine, moves, anew=True) if moves else machine
            picture = self.pictures.redrawn(picture, machine)
            self._commit(what, edits.place(machine, picture.cells), picture, amend)
        else:
            self._commit(what, machine, None, amend)

    async def lay_out_afresh(self) -> None:
        picture = await self.pictures.laid_out(afresh=True)
        if self.is_source:
            self.pictures.keep(self.machine, picture)
        else:
            self._commit(
                "lay out", edits.place(self.machine, picture.cells, anew=True), picture, False
            )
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
        if self.transition is not None:
            return "Transition", properties.transition_fields(self.machine, self.transition)
        if self.group:
            return "Composite state", [Field("name", self.group.name)]
        if self.machine.state_count:
            return "State", properties.state_fields(self.machine, self.state)
        return super().properties()

    def with_properties(self, fields: Sequence[Field], machine: Machine) -> Machine:
        """The edit that gives the selection these values."""
        if self.transition is not None:
            return properties.with_transition_fields(machine, self.transition, fields)
        if self.group and (group := grouping.cover(machine, machine.looks[self.state])):
            return grouping.rename(machine, group, fields[0].value.strip())
        return properties.with_state_fields(machine, self.state, fields)

    def notes(self) -> list[str]:
        if not self.machine.state_count:
            return []
        if self.group:
            members = grouping.states_in(self.machine, self.group)
            return [f"holds {listing((self.machine.names[state] for state in members), 30)}"]
        return [f"{name}: {own}" for name, own in self.machine.local_states(self.state).items()]

    def _close_queries(self) -> None:
        self.queries.is_shown = False
        if self.bench.focus is self.query_table:
            self.bench.focus = None

    def _adopt(self, machine: Machine) -> None:
        self.machine, self.pictures.neighbourhood, self._verdict = machine, None, None
        self.marked = set()
        self.suite.show(Result())
        if self.bench.focus is self.suite:
            self.bench.focus = None
        if self.simulation and self.simulation.machine is not machine:
            self.simulation = None

    def _commit(
        self, what: str, machine: Machine, picture: graph.Picture | None, amend: bool
    ) -> None:
        state_id, transition = self.state_id, self.transition
        same_transitions = machine.transition_count == self.machine.transition_count
        self.pictures.keep(machine, picture)
        self.bench.record(what, self.bench.document.project.with_model(machine), amend=amend)
        self._adopt(machine)
        self.select_id(state_id)
        if transition is not None and same_transitions:
            self.select(self._end_of(transition), transition)

    def _end_of(self, transition: int) -> int:
        """The selected state if the transition still touches it, else its source."""
        step = self.machine.transitions[transition]
        return self.state if self.state == step.target else step.source
