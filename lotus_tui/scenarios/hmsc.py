"""A high-level chart as one graph of basic charts: references looked up, nesting opened out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from lotus_tui.model.chart import Chart
from lotus_tui.model.errors import InputError, LimitError, suggestion
from lotus_tui.model.project import Project

START, END = 0, 1
MOST_NODES = 10_000
_DEEPEST = 50


def linked(chart: Chart, project: Project) -> Chart:
    """With the charts that it refers to, and their instances. A basic chart is left as it is."""
    charts = {model.name: model for model in project.models if isinstance(model, Chart)}
    return _linked(chart, charts, ())


def _linked(chart: Chart, charts: dict[str, Chart], around: tuple[str, ...]) -> Chart:
    if chart.flow is None or chart.flow.charts:
        return chart
    if chart.name in around:
        chain = " > ".join((*around, chart.name))
        raise InputError(f"{chart.name} refers to itself ({chain}); draw a cycle instead")
    if len(around) > _DEEPEST:
        raise LimitError(f"high-level charts are nested more than {_DEEPEST} deep")
    for name in chart.flow.references:
        charts[name] = _linked(_referred(chart, name, charts), charts, (*around, chart.name))
    own = {name: charts[name] for name in chart.flow.references}
    instances = dict.fromkeys(name for each in own.values() for name in each.instances)
    return replace(chart, instances=tuple(instances), flow=replace(chart.flow, charts=own))


def _referred(by: Chart, name: str, charts: Mapping[str, Chart]) -> Chart:
    refers = f"{by.name} refers to {name!r}"
    if name not in charts:
        raise InputError(f"{refers}, and there is no such chart; {suggestion(name, charts)}")
    if fault := charts[name].fault:
        raise InputError(f"{refers}, which has an error in line {fault.line}: {fault.message}")
    if charts[name].term is not None:
        raise InputError(f"{refers}, which is a process term; only charts can be chained")
    return charts[name]


@dataclass
class Routes:
    """Numbered nodes, from START to END. Those that only join others have no chart."""

    charts: list[Chart | None] = field(default_factory=lambda: [None, None])
    following: list[list[int]] = field(default_factory=lambda: [[], []])

    @staticmethod
    def of(chart: Chart) -> Routes:
        routes = Routes()
        routes._fill(chart, START, END)
        return routes

    def _add(self, chart: Chart | None = None) -> int:
        if len(self.charts) > MOST_NODES:
            raise LimitError(f"more than {MOST_NODES:,} nodes, the limit for a high-level chart")
        self.charts.append(chart)
        self.following.append([])
        return len(self.charts) - 1

    def _fill(self, chart: Chart, before: int, after: int) -> None:
        if (flow := chart.flow) is None:
            node = self._add(chart)
            self.following[before].append(node)
            self.following[node].append(after)
            return
        if flow.references and not flow.charts:
            raise chart.only_z120()
        entries = {node.label: self._add() for node in flow.nodes}
        self.following[before] += [entries[label] for label in flow.start] or [after]
        for each in flow.nodes:
            leaving = entries[each.label]
            if each.kind == "reference":
                leaving = self._add()
                self._fill(flow.charts[each.name], entries[each.label], leaving)
            self.following[leaving] += [entries[label] for label in each.following] or [after]

    def reached(self, starts: Iterable[int], *, past_charts: bool = True) -> list[int]:
        found = list(dict.fromkeys(starts))
        seen = set(found)
        for node in found:
            if past_charts or self.charts[node] is None:
                fresh = [each for each in self.following[node] if each not in seen]
                found += fresh
                seen.update(fresh)
        return found

    def next_charts(self, node: int) -> list[int]:
        """The nodes with a chart that can come straight after `node`, and END if it can."""
        near = self.reached(self.following[node], past_charts=False)
        return [each for each in near if each == END or self.charts[each]]

    def later(self, node: int) -> frozenset[int]:
        return frozenset(self.reached(self.following[node]))

    @property
    def has_cycle(self) -> bool:
        return any(self.charts[node] and node in self.later(node) for node in self.later(START))


def is_endless(chart: Chart) -> bool:
    """Whether its traces can only be counted with a bound on loops."""
    routes = Routes.of(chart)
    return routes.has_cycle or any(each.has_endless_loop for each in routes.charts if each)
