"""A high-level chart as the items of one basic chart, with an `alt` wherever paths part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from graphlib import TopologicalSorter
from typing import TypeAlias

from lotus_tui.model.chart import Act, Chart, Fragment, Item, Operand
from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.scenarios.hmsc import END, START, Routes
from lotus_tui.scenarios.limits import MOST_CHOICES

_Visit: TypeAlias = tuple[int, tuple[tuple[int, int], ...]]
"""A node, and the visits so far to those nodes that can come again."""
_FIRST: _Visit = (START, ())
_LAST: _Visit = (END, ())
_DEEPEST = 60


def flattened(chart: Chart, loops: int | None) -> tuple[Item, ...]:
    """`loops` caps the visits to each node. A chart with no end stops where the cap stops it."""
    routes = Routes.of(chart)
    if loops is None and routes.has_cycle:
        raise InputError(
            f"{chart.name} has a cycle, so there are infinitely many traces; "
            "give the most visits to each scenario with --loops"
        )
    return _Paths(routes, _unrolled(routes, max(1, loops or 1)), chart.instances).items()


def _too_many() -> LimitError:
    return LimitError(
        "this high-level chart has too many paths to follow; if it has cycles, "
        "ask for fewer rounds with --loops"
    )


def _unrolled(routes: Routes, most: int) -> dict[_Visit, list[_Visit]]:
    later = {node: routes.later(node) for node in routes.reached([START])}
    following: dict[_Visit, list[_Visit]] = {_LAST: []}
    pending = [_FIRST]
    while pending:
        if (visit := pending.pop()) in following:
            continue
        node, counts = visit[0], Counter(dict(visit[1]))
        following[visit] = [
            _visit(after, counts, later[after])
            for after in routes.next_charts(node)
            if counts[after] < most
        ] or ([] if END in later[START] else [_LAST])
        pending += following[visit]
        if len(following) > MOST_CHOICES:
            raise _too_many()
    return following


def _visit(node: int, earlier: Counter[int], later: Container[int]) -> _Visit:
    counts = earlier + Counter([node])
    return node, tuple(sorted(each for each in counts.items() if each[0] in later))


class _Paths:
    def __init__(
        self, routes: Routes, following: dict[_Visit, list[_Visit]], instances: tuple[str, ...]
    ) -> None:
        self._routes, self._instances = routes, instances
        self._following: dict[_Visit, list[_Visit]] = {}
        """Without the paths that cannot reach the end."""
        self._meeting: dict[_Visit, _Visit] = {}
        """The first visit that lies on every path onwards."""
        self._height = {_LAST: 0}
        self._created: dict[_Visit, frozenset[str]] = {_LAST: frozenset()}
        """The instances that some path creates from here on."""
        self._written = 0
        for visit in TopologicalSorter(following).static_order():
            if onward := [each for each in following[visit] if each in self._height]:
                self._following[visit] = onward
                self._meeting[visit] = meeting = self._first_in_common(set(onward))
                self._height[visit] = self._height[meeting] + 1
                self._created[visit] = self._created_from(visit[0], onward)

    def _created_from(self, node: int, onward: list[_Visit]) -> frozenset[str]:
        """An instance's events wait for its creation, and could not tell two apart."""
        later = frozenset[str]().union(*map(self._created.__getitem__, onward))
        if (chart := self._routes.charts[node]) is None:
            return later
        own = {event.name for event in chart.events if event.act is Act.CREATE}
        if twice := own & later:
            raise InputError(
                f"{chart.name} creates {min(twice)}, and a path from there creates it again; "
                "create each instance once, before any cycle, or give the second another name"
            )
        return later | own

    def _first_in_common(self, visits: set[_Visit]) -> _Visit:
        while len(visits) > 1:
            highest = max(visits, key=self._height.__getitem__)
            visits = visits - {highest} | {self._meeting[highest]}
        return visits.pop()

    def items(self, at: _Visit = _FIRST, stop: _Visit = _LAST, depth: int = 0) -> tuple[Item, ...]:
        items: list[Item] = []
        while at != stop:
            self._written += 1
            if self._written > MOST_CHOICES or depth > _DEEPEST:
                raise _too_many()
            items += self._own_items(at[0])
            onward, at = self._following[at], self._meeting[at]
            if len(onward) > 1:
                operands = tuple(Operand(self.items(each, at, depth + 1)) for each in onward)
                items.append(Fragment("alt", self._instances, operands))
        return tuple(items)

    def _own_items(self, node: int) -> tuple[Item, ...]:
        if (chart := self._routes.charts[node]) is None:
            return ()
        if any(event.tag for event in chart.events):
            # A box of its own keeps its tags apart from those of its neighbours.
            return (Fragment("par", chart.instances, (Operand(chart.items),)),)
        return chart.items
