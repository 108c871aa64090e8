"""Whether what the instances have done so far fits some one path through a chart.

Sequencing is weak, so an instance may be any number of scenarios ahead of another. A *reading*
therefore stops at the first event of the path that has not happened, and keeps what the other
instances have done beyond it. It is dropped once no way onwards accounts for all of that.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from lotus_tui.model.chart import Event
from lotus_tui.scenarios.hmsc import START
from lotus_tui.scenarios.nfa import Stories

Ahead: TypeAlias = tuple[tuple[int, ...], ...]
"""For each instance, the numbers of its events that are not yet accounted for."""
_Edge: TypeAlias = tuple[int, int, int]
"""Instance, event and target."""
Readings: TypeAlias = frozenset[tuple[_Edge | None, Ahead]]
"""Each waits at an edge, or at None where its path has run out. Empty if no path fits."""


class Specification:
    def __init__(self, stories: Stories, instances: Sequence[str], events: Sequence[Event]) -> None:
        self._stories = stories
        self._numbers = {event: number for number, event in enumerate(events)}
        self._lanes = [instances.index(event.instance) for event in events]
        self._edges: dict[int, list[_Edge]] = {}
        self._fitting: dict[tuple[int, Ahead], bool] = {}
        self.work = 0
        nothing: Ahead = ((),) * len(instances)
        self.start: Readings = self._waiting(START, nothing)

    def _from(self, state: int) -> list[_Edge]:
        if state not in self._edges:
            near = sorted(self._stories.closure([state], bool))
            edges = [edge for each in near for edge in self._stories.edges[each]]
            numbered = [(self._numbers[event], target) for event, target in edges if event]
            self._edges[state] = [(self._lanes[event], event, to) for event, to in numbered]
        return self._edges[state]

    def _waiting(self, state: int, ahead: Ahead) -> Readings:
        edges = self._from(state)
        return frozenset((edge, ahead) for edge in edges) if edges else frozenset([(None, ahead)])

    def after(self, readings: Readings, event: int) -> Readings:
        lane = self._lanes[event]
        pending = [(edge, _with(ahead, lane, (*ahead[lane], event))) for edge, ahead in readings]
        seen, kept = set(pending), []
        while pending:
            self.work += 1
            edge, ahead = reading = pending.pop()
            if edge is None:
                kept += [] if any(ahead) else [reading]
            elif not (own := ahead[edge[0]]):
                kept += [reading] if self._fits(edge[2], ahead) else []
            elif own[0] == edge[1]:
                rest = _with(ahead, edge[0], own[1:])
                fresh = self._waiting(edge[2], rest) - seen
                seen |= fresh
                pending += fresh
        return frozenset(kept)

    def _fits(self, state: int, ahead: Ahead) -> bool:
        """Whether some path from `state` begins, on every instance, with what is `ahead`."""
        first = (state, ahead)
        pending, came_from = [first], {first: first}
        while pending:
            self.work += 1
            state, ahead = at = pending.pop()
            known = self._fitting.get(at)
            if known or not any(ahead):
                while at != first:
                    at = came_from[at]
                    self._fitting[at] = True
                return True
            for lane, event, target in self._from(state) if known is None else ():
                own = ahead[lane]
                if not own or own[0] == event:
                    after = (target, _with(ahead, lane, own[1:]) if own else ahead)
                    if after not in came_from:
                        came_from[after] = at
                        pending.append(after)
        self._fitting.update(dict.fromkeys(came_from, False))
        return False


def _with(ahead: Ahead, lane: int, events: tuple[int, ...]) -> Ahead:
    return (*ahead[:lane], events, *ahead[lane + 1 :])
