"""The term after lambda: the traces spelled out, with what they share factored out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from lotus_tui.model.chart import Term
from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.space import TraceSpace
from lotus_tui.scenarios.steps import Step
from lotus_tui.scenarios.terms import DEADLOCK, EMPTY, joined
from lotus_tui.scenarios.trace_dfa import COMPLETE, DEAD, Graph, product, product_size

_END = -1
_DEEPEST = 100

_Branch: TypeAlias = tuple[Term, int]
"""A beginning, and the state that it leads to."""


class _TooLargeError(Exception):
    pass


def expansion(space: TraceSpace, most_events: int = 400) -> Term | None:
    """None when it is too large to read. A deadlock ends in the empty sum, `delta`."""
    if product_size(space.graphs)[1] > most_events:
        return None
    graph = product(space.graphs, space.rank_of, Budget.unlimited())
    try:
        return _Factoring(graph, space.steps.all, most_events).between(graph.root, _END, 0)
    except _TooLargeError:
        return None


class _Factoring:
    def __init__(self, graph: Graph, steps: Sequence[Step], most_events: int) -> None:
        self._graph = graph
        self._steps = steps
        self._events_left = most_events
        self._joins: list[int] = []
        """For each state, the nearest that every way onward passes through."""
        for edges, tag in zip(graph.edges, graph.ends, strict=True):
            self._joins.append(self._meeting([to for _, to in edges]) if tag is None else _END)

    def _meeting(self, states: Sequence[int]) -> int:
        heads = set(states)
        while len(heads) > 1:
            heads.remove(highest := max(heads))
            heads.add(self._joins[highest])
        return heads.pop()

    def between(self, state: int, stop: int, depth: int) -> Term:
        factors = []
        while state != stop:
            factors.append(self._sum(self._branches(state), self._joins[state], depth + 1))
            state = self._joins[state]
        return joined(".", factors)

    def _branches(self, state: int) -> list[_Branch]:
        edges, tag = self._graph.edges[state], self._graph.ends[state]
        self._events_left -= sum(len(self._steps[step].events) for step, _ in edges)
        if self._events_left < 0:
            raise _TooLargeError
        branches = [(joined(".", self._steps[step].events), target) for step, target in edges]
        if tag in (COMPLETE, DEAD):
            branches.append((DEADLOCK if tag == DEAD else EMPTY, _END))
        return branches

    def _sum(self, branches: list[_Branch], stop: int, depth: int) -> Term:
        """Branches that meet before `stop` share the rest of the way."""
        if depth > _DEEPEST:
            raise _TooLargeError
        families: dict[int, list[_Branch]] = {}
        for index, branch in enumerate(branches):
            last = branch[1]
            while last != stop and self._joins[last] != stop:
                last = self._joins[last]
            families.setdefault(_END - 1 - index if last == stop else last, []).append(branch)
        summands = []
        for family in families.values():
            meeting = self._meeting([state for _, state in family])
            start = family[0][0] if len(family) == 1 else self._sum(family, meeting, depth + 1)
            summands.append(joined(".", [start, self.between(meeting, stop, depth)]))
        return joined("+", summands)
