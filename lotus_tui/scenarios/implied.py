"""Implied scenarios, after Uchitel, Kramer and Magee: what the instances can do unspecified.

Each instance runs its own part of the chart. Their composition is searched breadth first, with
the specification following, until it makes a step that no path through the chart accounts for.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from lotus_tui.model.chart import Act, Chart, Delivery, Event, Moment, Trace
from lotus_tui.model.job import Job
from lotus_tui.scenarios.hmsc import START, is_endless
from lotus_tui.scenarios.nfa import EventNfa
from lotus_tui.scenarios.synthesis import labels_of, part_of, nfa_of

_USUAL_WORK = 500_000
_MOST_WORK = 5_000_000
_LEAST_DEPTH = 20
"""A search with no depth given may use the most work to get this far, or if it is sure to end."""

_Move: TypeAlias = tuple[int, ...]
"""The number of one event, or of an output and its input."""
_System: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
"""Each instance's state, and the outputs in transit, by channel and then by age."""
Ahead: TypeAlias = tuple[tuple[int, ...], ...]
"""For each instance, the numbers of its events that are not yet accounted for."""
_Edge: TypeAlias = tuple[int, int, int]
"""Instance, event and target."""
Matches: TypeAlias = frozenset[tuple[_Edge | None, Ahead]]
"""Each waits at an edge, or at None where its path has run out. Empty if no path fits."""
_State: TypeAlias = tuple[_System, Matches]


@dataclass(frozen=True)
class Verdict:
    trace: Trace | None = None
    """A shortest implied scenario. Its last step is the unspecified one."""
    searched_to: int | None = None
    """Set when there is none of up to so many steps, but there may be a longer one."""


def find_implied(
    chart: Chart, delivery: Delivery, depth: int | None = None, job: Job | None = None
) -> Verdict:
    """With no `depth`, a search that may never end stops after a fixed amount of work."""
    return _Search(chart, delivery, job or Job()).verdict(depth)


class _Search:
    def __init__(self, chart: Chart, delivery: Delivery, job: Job) -> None:
        nfa = nfa_of(chart, job)
        self._instances, self._delivery, self._job = chart.instances, delivery, job
        self._is_endless = is_endless(chart)
        self._events = events = nfa.events
        numbers = {event: number for number, event in enumerate(events)}
        self._parts = [
            [{numbers[e]: to for e, to in own.items()} for own in projection(nfa, name, job).moves]
            for name in chart.instances
        ]
        self._instance_of = [chart.instances.index(event.instance) for event in events]
        self._other_half = [numbers.get(_other_half(e), -1) if e.is_paired else -1 for e in events]
        # Under async delivery each name has a channel of its own, so nothing is held up.
        self._channels = [
            (event.sender, event.receiver, "" if delivery == "fifo" else event.name)
            for event in events
        ]
        self._specification = Specification(nfa, chart.instances, events)
        self._start: _State = (((0,) * len(self._parts), ()), self._specification.start)
        self._came_from: dict[_State, tuple[_State, _Move] | None] = {self._start: None}

    def verdict(self, depth: int | None) -> Verdict:
        level = [self._start]
        for done in count():
            following = []
            for state in level:
                self._job.tick(f"depth {done + 1}")
                self._job.check_states(len(self._came_from))
                for move, after in self._successors(state):
                    if after in self._came_from:
                        continue
                    if done == depth or (depth is None and self._has_worked_enough(done)):
                        return Verdict(searched_to=done)
                    self._came_from[after] = (state, move)
                    if not after[1]:
                        return Verdict(self._trace_to(after))
                    following.append(after)
            if not (level := following):
                break
        return Verdict()

    def _has_worked_enough(self, done: int) -> bool:
        may_stop_early = self._is_endless and done >= _LEAST_DEPTH
        # A deep state holds long queues, so each step of work on it takes longer.
        work = self._specification.work * (1 + done // 50 * self._is_endless)
        return work > (_USUAL_WORK if may_stop_early else _MOST_WORK)

    def _successors(self, state: _State) -> Iterator[tuple[_Move, _State]]:
        for move, system in self._moves(state[0]):
            matches = state[1]
            for event in move:
                matches = self._specification.after(matches, event)
            yield move, (system, matches)

    def _moves(self, system: _System) -> Iterator[tuple[_Move, _System]]:
        for instance, place in enumerate(system[0]):
            for event in self._parts[instance][place]:
                if (after := self._doing(system, event)) is None:
                    continue
                if self._delivery != "sync" or not after[1]:
                    yield (event,), after
                elif both := self._doing(after, self._other_half[event]):
                    yield (event, self._other_half[event]), both

    def _doing(self, system: _System, number: int) -> _System | None:
        """None if the event cannot happen."""
        (places, transit), instance, event = system, self._instance_of[number], self._events[number]
        if (target := self._parts[instance][places[instance]].get(number)) is None:
            return None
        if event.is_paired and event.act is Act.OUT:
            transit = tuple(sorted((*transit, number), key=self._channels.__getitem__))
        elif event.is_paired:
            channel = self._channels[number]
            at = next((n for n, sent in enumerate(transit) if self._channels[sent] == channel), -1)
            if at < 0 or transit[at] != self._other_half[number]:
                return None
            transit = transit[:at] + transit[at + 1 :]
        return (*places[:instance], target, *places[instance + 1 :]), transit

    def _trace_to(self, state: _State) -> Trace:
        moves: deque[_Move] = deque()
        while last := self._came_from[state]:
            state, move = last
            moves.appendleft(move)
        labels = labels_of(self._events, self._delivery)
        sent: dict[int, deque[int]] = defaultdict(deque)
        moments: list[Moment] = []
        for move in moves:
            events, sent_at = tuple(self._events[number] for number in move), None
            if events[0].is_paired and events[0].act is Act.IN:
                sent_at = sent[self._other_half[move[0]]].popleft()
            sent[move[0]].append(len(moments))
            moments.append(Moment(labels[events[0]], events, sent_at))
        return Trace(self._instances, tuple(moments), is_implied=True)


def _other_half(event: Event) -> Event:
    act = Act.IN if event.act is Act.OUT else Act.OUT
    return Event(act, event.partner, event.name, event.instance)


class Specification:
    def __init__(self, nfa: EventNfa, instances: Sequence[str], events: Sequence[Event]) -> None:
        self._nfa = nfa
        self._numbers = {event: number for number, event in enumerate(events)}
        self._instance_of = [instances.index(event.instance) for event in events]
        self._edges: dict[int, list[_Edge]] = {}
        self._fitting: dict[tuple[int, Ahead], bool] = {}
        self.work = 0
        nothing: Ahead = ((),) * len(instances)
        self.start: Matches = self._waiting(START, nothing)

    def _from(self, state: int) -> list[_Edge]:
        if state not in self._edges:
            near = sorted(self._nfa.closure([state], bool))
            edges = [edge for each in near for edge in self._nfa.edges[each]]
            numbered = [(self._numbers[event], target) for event, target in edges if event]
            self._edges[state] = [(self._instance_of[event], event, to) for event, to in numbered]
        return self._edges[state]

    def _waiting(self, state: int, ahead: Ahead) -> Matches:
        edges = self._from(state)
        return frozenset((edge, ahead) for edge in edges) if edges else frozenset([(None, ahead)])

    def after(self, matches: Matches, event: int) -> Matches:
        instance = self._instance_of[event]
        pending = [
            (edge, _with(ahead, instance, (*ahead[instance], event))) for edge, ahead in matches
        ]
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
            for instance, event, target in self._from(state) if known is None else ():
                own = ahead[instance]
                if not own or own[0] == event:
                    after = (target, _with(ahead, instance, own[1:]) if own else ahead)
                    if after not in came_from:
                        came_from[after] = at
                        pending.append(after)
        self._fitting.update(dict.fromkeys(came_from, False))
        return False


def _with(ahead: Ahead, instance: int, events: tuple[int, ...]) -> Ahead:
    return (*ahead[:instance], events, *ahead[instance + 1 :])
