"""Every way to read a chart from top to bottom, cycles included, as an automaton of events.

Only the order along each instance means anything in such a reading, so it says what each
instance does and which choices go together, but not what happens first.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from lotus_tui.model.chart import Chart, Coregion, Event, Fragment, Item
from lotus_tui.model.errors import LimitError
from lotus_tui.scenarios.hmsc import END, START, HmscGraph
from lotus_tui.scenarios.limits import MOST_EVENTS

S = TypeVar("S", bound=Hashable)
Edge: TypeAlias = tuple[Event | None, int]


@dataclass
class EventNfa:
    """It runs from START to END. An edge with no event is silent."""

    edges: list[list[Edge]] = field(default_factory=lambda: [[], []])

    @staticmethod
    def of(chart: Chart) -> EventNfa:
        routes, nfa = HmscGraph.of(chart), EventNfa()
        nfa.edges = [[] for _ in routes.charts]
        for node in routes.reached([START]):
            own = routes.charts[node]
            end = nfa._add(own.items if own else (), node)
            nfa.edges[end] += [(None, after) for after in routes.following[node]]
        return nfa

    @property
    def events(self) -> list[Event]:
        return list(dict.fromkeys(event for edges in self.edges for event, _ in edges if event))

    def closure(self, states: Iterable[int], is_seen: Callable[[Event], bool]) -> frozenset[int]:
        """What can be reached without an event that is seen."""
        found, pending = set(states), list(states)
        while pending:
            for event, target in self.edges[pending.pop()]:
                if target not in found and not (event and is_seen(event)):
                    found.add(target)
                    pending.append(target)
        return frozenset(found)

    def _state(self) -> int:
        if len(self.edges) > MOST_EVENTS:
            raise LimitError(
                f"more than {MOST_EVENTS:,} places with loops, coregions and parallel boxes "
                "written out, which is the limit for a chart"
            )
        self.edges.append([])
        return len(self.edges) - 1

    def _step(self, source: int, event: Event | None = None) -> int:
        target = self._state()
        self.edges[source].append((event, target))
        return target

    def _join(self, sources: Iterable[int]) -> int:
        ends, target = list(sources), self._state()
        for source in ends:
            self.edges[source].append((None, target))
        return target

    def _add(self, items: Iterable[Item], at: int) -> int:
        """Returns the state after the items."""
        for item in items:
            if isinstance(item, Event):
                at = self._step(at, _bare(item))
            elif isinstance(item, Coregion):
                at = self._coregion(item.events, at)
            elif isinstance(item, Fragment):
                at = self._fragment(item, at)
        return at

    def _fragment(self, fragment: Fragment, at: int) -> int:
        if fragment.operator == "par":
            return self._parallel(fragment, at)
        if fragment.operator == "loop":
            return self._loop(fragment, at)
        ends = [self._add(operand.items, at) for operand in fragment.operands]
        return self._join([*ends, at] if fragment.operator == "opt" else ends)

    def _loop(self, loop: Fragment, at: int) -> int:
        items = loop.operands[0].items
        for _ in range(loop.least):
            at = self._add(items, self._step(at))
        exits = [self._step(at)]
        if loop.most is None:
            self.edges[self._add(items, exits[0])].append((None, exits[0]))
        for _ in range(loop.least, loop.most or 0):
            exits.append(self._add(items, self._step(exits[-1])))
        return self._join(exits)

    def _coregion(self, events: tuple[Event, ...], at: int) -> int:
        def moves(left: frozenset[int]) -> Iterator[tuple[Event, frozenset[int]]]:
            held = {tag for index in left for tag in events[index].before}
            for index in sorted(left):
                if events[index].tag not in held:
                    yield _bare(events[index]), left - {index}

        return self._graft(at, frozenset(range(len(events))), frozenset(), moves)

    def _parallel(self, fragment: Fragment, at: int) -> int:
        operands = [EventNfa() for _ in fragment.operands]
        ends = tuple(
            operand._add(operand.items, START)
            for operand, operand in zip(operands, fragment.operands, strict=True)
        )

        def moves(places: tuple[int, ...]) -> Iterator[tuple[Event | None, tuple[int, ...]]]:
            for index, operand in enumerate(operands):
                for event, target in operand.edges[places[index]]:
                    yield event, (*places[:index], target, *places[index + 1 :])

        return self._graft(at, (START,) * len(operands), ends, moves)

    def _graft(
        self, at: int, first: S, last: S, moves: Callable[[S], Iterable[tuple[Event | None, S]]]
    ) -> int:
        """Add the automaton that `moves` describes, and return the state after it."""
        states, pending = {first: self._step(at)}, [first]
        for source in pending:
            for event, target in moves(source):
                if target not in states:
                    states[target] = self._state()
                    pending.append(target)
                self.edges[states[source]].append((event, states[target]))
        return self._join([states[last]] if last in states else [])


def _bare(event: Event) -> Event:
    """Only what its label says, which is all that an instance can tell events independent by."""
    partner = "" if event.stray else event.partner
    return Event(event.act, event.instance, event.name, partner, event.stray)


@dataclass(frozen=True)
class Projection:
    """What one instance does, as the smallest deterministic automaton. It starts at 0."""

    moves: list[dict[Event, int]]
    may_end: list[bool]


def projection(
    nfa: EventNfa, is_seen: Callable[[Event], bool], count: Callable[[int], None]
) -> Projection:
    """`count` is told how many states there are so far."""
    subsets = [nfa.closure([START], is_seen)]
    numbers = {subsets[0]: 0}
    moves: list[dict[Event, int]] = []
    for subset in subsets:
        targets: dict[Event, list[int]] = {}
        for event, target in (edge for state in sorted(subset) for edge in nfa.edges[state]):
            if event and is_seen(event):
                targets.setdefault(event, []).append(target)
        moves.append({})
        for event, states in targets.items():
            after = nfa.closure(states, is_seen)
            moves[-1][event] = numbers.setdefault(after, len(subsets))
            if len(numbers) > len(subsets):
                subsets.append(after)
        count(len(subsets))
    return _smallest(Projection(moves, [END in subset for subset in subsets]), count)


def _smallest(whole: Projection, count: Callable[[int], None]) -> Projection:
    blocks, size = list(map(int, whole.may_end)), 0
    while size < (size := len(set(blocks))):
        count(size)
        numbers: dict[Hashable, int] = {}
        futures = (frozenset((e, blocks[to]) for e, to in own.items()) for own in whole.moves)
        blocks = [
            numbers.setdefault(key, len(numbers)) for key in zip(blocks, futures, strict=True)
        ]
    members = list({block: state for state, block in enumerate(blocks)}.values())
    moves = [{e: blocks[to] for e, to in whole.moves[state].items()} for state in members]
    return Projection(moves, [whole.may_end[state] for state in members])
