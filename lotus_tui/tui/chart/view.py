"""The chart on show: its picture, its text while it is edited, and its trace browser."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from textual.geometry import Region

from lotus_tui.model.chart import Chart, Delivery
from lotus_tui.model.errors import LotusError
from lotus_tui.model.job import Job
from lotus_tui.tui.chart.browser import Browser
from lotus_tui.tui.chart.hmsc import FlowPane
from lotus_tui.tui.chart.panes import ChartPane, TraceListPane, TracePicturePane
from lotus_tui.tui.project.references import referrers
from lotus_tui.tui.shell.fields import Field
from lotus_tui.tui.shell.pane import Pane
from lotus_tui.tui.shell.view import View
from lotus_tui.tui.source.text import ChartText

if TYPE_CHECKING:
    from lotus_tui.model.project import Project
    from lotus_tui.scenarios import TraceSpace
    from lotus_tui.tui.shell.workbench import Workbench

_LIVE_STATES = 5_000
_LIST_WIDTH = 26
_NOTHING = Chart("")


class ChartView(View):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = _NOTHING
        self.drawn = _NOTHING
        """The chart or, while its text has an error, the last version that had none."""
        self.browser: Browser | None = None
        self.loops: int | None = None
        """The bound that the user gave to loops that have none."""
        self.picture = ChartPane(bench, self)
        self.flow = FlowPane(bench, self)
        self.way_back: list[tuple[str, str]] = []
        """Each high-level chart that a scenario was opened from, and that scenario."""
        self._project: Project | None = None
        self.traces, self.trace_picture = TraceListPane(bench, self), TracePicturePane(bench, self)
        self._spaces: WeakKeyDictionary[Chart, TraceSpace | None] = WeakKeyDictionary()
        self._deliveries: WeakKeyDictionary[Chart, Delivery] = WeakKeyDictionary()
        """The one that each space was worked out with."""

    @property
    def exists(self) -> bool:
        return self.chart is not _NOTHING

    @property
    def linked(self) -> Chart:
        """The chart, with those that it refers to."""
        from lotus_tui.scenarios.hmsc import linked

        return linked(self.chart, self.bench.document.project)

    @property
    def lender(self) -> Chart | None:
        """The high-level chart whose delivery a scenario has, if it asks for none itself."""
        project = self.bench.document.project
        opened_from = [
            each for name, _ in self.way_back for each in project.models if each.name == name
        ]
        above = [] if self.chart.delivery else opened_from or referrers(project, self.chart.name)
        return next((each for each in above if isinstance(each, Chart) and each.delivery), None)

    @property
    def delivery(self) -> Delivery:
        return (self.lender or self.chart).own_delivery

    @property
    def delivery_words(self) -> str:
        lender = self.lender
        return f"{self.delivery} delivery" + (f", as in {lender.name}" if lender else "")

    @property
    def is_editing(self) -> bool:
        return self.bench.source.is_open

    @property
    def text(self) -> ChartText:
        return ChartText(self.bench, self.chart)

    def stop_editing(self) -> None:
        self.picture.line_in_view = None

    @property
    def space(self) -> TraceSpace | None:
        """Its traces, if they have been worked out."""
        return self._spaces.get(self.chart)

    @property
    def panes(self) -> Sequence[Pane]:
        return self.picture, self.flow, self.traces, self.trace_picture

    @property
    def visible(self) -> Sequence[Pane]:
        if self.browser:
            return self.traces, self.trace_picture
        return (self.flow if self.drawn.flow else self.picture,)

    @property
    def hides_console(self) -> bool:
        return self.browser is not None

    def regions(self, stage: Region) -> Iterator[tuple[Pane, Region]]:
        if len(self.visible) == 1:
            return super().regions(stage)
        left = min(_LIST_WIDTH, stage.width // 3)
        return zip(self.visible, stage.split_vertical(left), strict=True)

    async def prepare(self) -> None:
        model = self.bench.document.entry
        chart = model if isinstance(model, Chart) else _NOTHING
        if chart is not self.chart:
            if chart.name != self.chart.name:
                self.drawn, self.loops, self.picture.top = chart, None, 0
            self.chart, self.browser = chart, None
            self.drawn = self.drawn if chart.fault else chart
        if self.way_back and self.way_back[-1][1] != chart.name:
            self.way_back.clear()
        if self._deliveries.setdefault(chart, self.delivery) != self.delivery:
            self._deliveries[chart], self.browser = self.delivery, None
            self._spaces.pop(chart, None)
        if chart.flow:
            self._forget_if_stale()
        elif self.exists and not self.is_editing and chart not in self._spaces:
            self._spaces[chart] = None
            # A chart that is large, endless or unreadable waits until its traces are asked for.
            with suppress(LotusError):
                await self.explore(Job(_LIVE_STATES))

    def _forget_if_stale(self) -> None:
        """A high-level chart's traces change with the other charts of its project."""
        if (project := self.bench.document.project) is not self._project:
            self._project, self.browser = project, None
            for chart in [each for each in self._spaces if each.flow]:
                del self._spaces[chart]

    async def explore(self, job: Job | None = None) -> TraceSpace:
        chart, whole, loops, delivery = self.chart, self.linked, self.loops, self.delivery

        def task(job: Job) -> TraceSpace:
            from lotus_tui.scenarios import explore

            return explore(whole, delivery, loops, job)

        space = self._spaces[chart] = self.space or await self.bench.work("counting", task, job)
        return space

    def bound_loops(self, loops: int) -> None:
        self.loops, self._spaces[self.chart] = loops, None

    def edit(self, what: str, chart: Chart, *, amend: bool = False) -> None:
        self.bench.record(what, self.bench.document.project.with_model(chart), amend=amend)

    def properties(self) -> tuple[str, list[Field]]:
        return "Scenarios" if self.drawn.flow else "Instances", []

    def notes(self) -> list[str]:
        return self.drawn.flow.references if self.drawn.flow else list(self.drawn.instances)
