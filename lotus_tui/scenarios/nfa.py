"""A chart read from top to bottom as a nondeterministic finite automaton (NFA).

The construction is Thompson's: choices and loops are joined by silent transitions. Cycles are
allowed, but the result is not the chart's traces: it has only the order along each instance, and
which choices go together.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Generic, TypeVar

from lotus_tui.graphs.explore import Successors, explore
from lotus_tui.model.chart import Chart, Coregion, Event, Fragment, Item, Operand
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.scenarios.hmsc import START, HmscGraph
from lotus_tui.scenarios.limits import MOST_EVENTS

S = TypeVar("S", bound=Hashable)
L = TypeVar("L")
Labelling = Callable[[Event], Event | None]
"""What stands for an event in an NFA; None makes it silent."""


def interleave(
    automata: Sequence[Sequence[Iterable[tuple[L, int]]]], states: tuple[int, ...]
) -> list[tuple[L, tuple[int, ...]]]:
    """Successors in the interleaving product of automata, given as transitions by state."""
    return [
        (label, (*states[:index], target, *states[index + 1 :]))
        for index, transitions in enumerate(automata)
        for label, target in transitions[states[index]]
    ]


class Nfa(ABC, Generic[L]):
    """Each method adds a piece of a chart after the state `source`, and returns the state after.

    A subclass says how events are labelled, and how loops and concurrency are written out.
    """

    def __init__(self) -> None:
        self.transitions: list[list[tuple[L | None, int]]] = [[]]
        """Each state's labels and targets. None is the silent label."""

    def add_items(self, items: Iterable[Item], source: int) -> int:
        for item in items:
            match item:
                case Event():
                    source = self._event(item, source)
                case Coregion():
                    source = self._coregion(item, source)
                case Fragment(operator="par"):
                    source = self._parallel(item.operands, source)
                case Fragment(operator="loop"):
                    source = self._loop(item, source)
                case Fragment():
                    skip = (Operand(()),) if item.operator == "opt" else ()
                    source = self._join(self._branches((*item.operands, *skip), source))
        return source

    @abstractmethod
    def _event(self, event: Event, source: int) -> int: ...

    @abstractmethod
    def _coregion(self, coregion: Coregion, source: int) -> int: ...

    @abstractmethod
    def _parallel(self, operands: Sequence[Operand], source: int) -> int: ...

    @abstractmethod
    def _loop(self, loop: Fragment, source: int) -> int: ...

    def _branches(self, operands: Sequence[Operand], source: int) -> list[int]:
        return [self.add_items(operand.items, source) for operand in operands]

    def _new_state(self) -> int:
        self.transitions.append([])
        return len(self.transitions) - 1

    def _step(self, source: int, label: L | None = None) -> int:
        self.transitions[source].append((label, target := self._new_state()))
        return target

    def _join(self, sources: Sequence[int]) -> int:
        target = self._new_state()
        for source in sources:
            self.transitions[source].append((None, target))
        return target

    def _embed(
        self, automaton: Iterable[Iterable[tuple[L | None, int]]], ends: Iterable[int], source: int
    ) -> int:
        """Copies in an automaton that starts at its state 0 and may stop at any of `ends`."""
        offset = len(self.transitions)
        self.transitions[source].append((None, offset))
        self.transitions += [[(label, offset + to) for label, to in own] for own in automaton]
        return self._join([offset + end for end in ends])


class EventNfa(Nfa[Event]):
    """Runs from START to END, with bounded loops unrolled and a high-level chart's cycles kept."""

    def __init__(self, label: Labelling | None = None) -> None:
        super().__init__()
        self._label = label or _bare

    @staticmethod
    def of(chart: Chart, label: Labelling | None = None) -> EventNfa:
        graph, nfa = HmscGraph.of(chart), EventNfa(label)
        nfa.transitions = [[] for _ in graph.charts]
        for node in graph.reached([START]):
            own = graph.charts[node]
            end = nfa.add_items(own.items if own else (), node)
            nfa.transitions[end] += [(None, after) for after in graph.successors[node]]
        return nfa

    @property
    def events(self) -> list[Event]:
        return list(dict.fromkeys(event for own in self.transitions for event, _ in own if event))

    def _new_state(self) -> int:
        if len(self.transitions) > MOST_EVENTS:
            raise _too_large()
        return super()._new_state()

    def _event(self, event: Event, source: int) -> int:
        return self._step(source, self._label(event))

    def _loop(self, loop: Fragment, source: int) -> int:
        items = loop.operands[0].items
        for _ in range(loop.least):
            source = self.add_items(items, self._step(source))
        exits = [self._step(source)]
        if loop.most is None:
            self.transitions[self.add_items(items, exits[0])].append((None, exits[0]))
        for _ in range(loop.least, loop.most or 0):
            exits.append(self.add_items(items, self._step(exits[-1])))
        return self._join(exits)

    def _coregion(self, coregion: Coregion, source: int) -> int:
        events = coregion.events

        def successors(left: frozenset[int]) -> Iterator[tuple[Event | None, frozenset[int]]]:
            held = {tag for index in left for tag in events[index].before}
            for index in sorted(left):
                if events[index].tag not in held:
                    yield self._label(events[index]), left - {index}

        return self._explored(frozenset(range(len(events))), frozenset(), successors, source)

    def _parallel(self, operands: Sequence[Operand], source: int) -> int:
        nfas = [EventNfa(self._label) for _ in operands]
        ends = tuple(nfa.add_items(own.items, 0) for nfa, own in zip(nfas, operands, strict=True))
        successors = partial(interleave, [nfa.transitions for nfa in nfas])
        return self._explored((0,) * len(nfas), ends, successors, source)

    def _explored(
        self, start: S, end: S, successors: Successors[S, Event | None], source: int
    ) -> int:
        try:
            space = explore(start, successors, Job(max_states=MOST_EVENTS - len(self.transitions)))
        except LimitError:
            raise _too_large() from None
        ends = [space.numbers[end]] if end in space.numbers else []
        return self._embed(space.by_state(), ends, source)


def _too_large() -> LimitError:
    return LimitError(
        f"more than {MOST_EVENTS:,} places with loops, coregions and parallel boxes "
        "written out, which is the limit for a chart"
    )


def _bare(event: Event) -> Event:
    """The event without id, arguments or ordering, so that events with one label are equal."""
    partner = "" if event.stray else event.partner
    return Event(event.act, event.instance, event.name, partner, event.stray)
