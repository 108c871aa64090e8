"""Implied scenarios, after Uchitel, Kramer and Magee: what the instances can do unspecified.

Each instance runs its own part of the chart. Their composition is searched breadth first, with
the specification following, until it makes a step that no path through the chart accounts for.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lotus_tui.graphs.explore import Search, closure
from lotus_tui.model.chart import Act, Chart, Delivery, Event, Moment, Trace
from lotus_tui.model.job import Job
from lotus_tui.scenarios.hmsc import START, is_endless
from lotus_tui.scenarios.nfa import EventNfa
from lotus_tui.scenarios.synthesis import labels_of, nfa_of, projection

_USUAL_WORK = 500_000
_MOST_WORK = 5_000_000
_LEAST_DEPTH = 20
"""A search with no depth given may use the most work to get this far, or if it is sure to end."""

_Move: TypeAlias = tuple[int, ...]
"""The number of one event, or of an output and its input."""
_System: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
"""Each instance's state, and the outputs in transit, by channel and then by age."""
_Ahead: TypeAlias = tuple[tuple[int, ...], ...]
"""For each instance, the numbers of its events that are not yet accounted for."""
_Transition: TypeAlias = tuple[int, int, int]
"""Instance, event and target."""
_Matches: TypeAlias = frozenset[tuple[_Transition | None, _Ahead]]
"""Each waits at a transition, or at None where its path has run out. Empty if no path fits."""
_State: TypeAlias = tuple[_System, _Matches]


@dataclass(frozen=True)
class Verdict:
    trace: Trace | None = None
    """A shortest implied scenario. Its last step is the unspecified one."""
    searched_to: int | None = None
    """Set when there is none of up to so many steps, but there may be a longer one."""


def find_implied(
    chart: Chart, delivery: Delivery, depth: int | None = None, job: Job | None = None
) -> Verdict:
    """A shortest implied scenario of up to `depth` steps.

    With no `depth`, a search that may never end stops after a fixed amount of work.
    """
    return _Composition(chart, delivery, depth, job or Job()).verdict()


class _FinishedError(Exception):
    """Ends the search as soon as a state is met, a level before the search would yield it."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class _Composition:
    """The instances' projections running together, in a product with the specification."""

    def __init__(self, chart: Chart, delivery: Delivery, depth: int | None, job: Job) -> None:
        nfa = nfa_of(chart, job)
        self._instances, self._delivery, self._job = chart.instances, delivery, job
        self._is_endless = is_endless(chart)
        self._events = events = nfa.events
        numbers = {event: number for number, event in enumerate(events)}
        self._projections = [
            [
                {numbers[e]: to for e, to in own.items()}
                for own in projection(nfa, name, job).transitions
            ]
            for name in chart.instances
        ]
        self._instance_of = [chart.instances.index(event.instance) for event in events]
        self._other_half = [numbers.get(_other_half(e), -1) if e.is_paired else -1 for e in events]
        # Under async delivery each name has a channel of its own, so nothing is held up.
        self._channels = [
            (event.sender, event.receiver, "" if delivery == "fifo" else event.name)
            for event in events
        ]
        self._specification = _Specification(nfa, chart.instances, events)
        start: _State = (((0,) * len(self._projections), ()), self._specification.start)
        self._search = Search([start], self._successors, job)
        self._most_depth, self._depth = depth, -1

    def verdict(self) -> Verdict:
        met, next_level = self._search.parents, 0
        try:
            for number, _ in enumerate(self._search):
                if number == next_level:
                    self._depth, next_level = self._depth + 1, len(met)
                self._job.tick(f"depth {self._depth + 1}")
                self._job.check_states(len(met))
        except _FinishedError as finished:
            return finished.verdict
        return Verdict()

    def _is_at_limit(self) -> bool:
        done = self._depth
        if self._most_depth is not None:
            return done == self._most_depth
        may_stop_early = self._is_endless and done >= _LEAST_DEPTH
        # A deep state holds long queues, so each step of work on it takes longer.
        work = self._specification.work * (1 + done // 50 * self._is_endless)
        return work > (_USUAL_WORK if may_stop_early else _MOST_WORK)

    def _successors(self, state: _State) -> Iterator[tuple[_Move, _State]]:
        for move, system in self._moves(state[0]):
            matches = state[1]
            for event in move:
                matches = self._specification.after(matches, event)
            if (target := (system, matches)) in self._search.parents:
                continue
            if self._is_at_limit():
                raise _FinishedError(Verdict(searched_to=self._depth))
            if not matches:
                raise _FinishedError(Verdict(self._trace([*self._search.path_to(state), move])))
            yield move, target

    def _moves(self, system: _System) -> Iterator[tuple[_Move, _System]]:
        for instance, state in enumerate(system[0]):
            for event in self._projections[instance][state]:
                if (after := self._after(system, event)) is None:
                    continue
                if self._delivery != "sync" or not after[1]:
                    yield (event,), after
                elif both := self._after(after, self._other_half[event]):
                    yield (event, self._other_half[event]), both

    def _after(self, system: _System, number: int) -> _System | None:
        """The system after event `number`, or None if the event cannot happen."""
        (states, transit), instance, event = system, self._instance_of[number], self._events[number]
        if (target := self._projections[instance][states[instance]].get(number)) is None:
            return None
        if event.is_paired and event.act is Act.OUT:
            transit = tuple(sorted((*transit, number), key=self._channels.__getitem__))
        elif event.is_paired:
            channel = self._channels[number]
            at = next((n for n, sent in enumerate(transit) if self._channels[sent] == channel), -1)
            if at < 0 or transit[at] != self._other_half[number]:
                return None
            transit = transit[:at] + transit[at + 1 :]
        return (*states[:instance], target, *states[instance + 1 :]), transit

    def _trace(self, moves: Sequence[_Move]) -> Trace:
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


class _Specification:
    """Decides whether the events so far begin some one path through the chart's NFA.

    Sequencing is weak, so an instance may be any number of scenarios ahead of another. A match
    therefore stops at the first event of its path that has not happened, and keeps what the other
    instances have done beyond it. It is dropped once no path onwards accounts for all of that.
    """

    def __init__(self, nfa: EventNfa, instances: Sequence[str], events: Sequence[Event]) -> None:
        self._nfa = nfa
        self._silent = [[to for event, to in own if not event] for own in nfa.transitions]
        self._numbers = {event: number for number, event in enumerate(events)}
        self._instance_of = [instances.index(event.instance) for event in events]
        self._transitions: dict[int, list[_Transition]] = {}
        self._fitting: dict[tuple[int, _Ahead], bool] = {}
        self.work = 0
        nothing: _Ahead = ((),) * len(instances)
        self.start: _Matches = self._waiting(START, nothing)

    def _from(self, state: int) -> list[_Transition]:
        if state not in self._transitions:
            near = closure([state], self._silent)
            transitions = [
                transition for each in near for transition in self._nfa.transitions[each]
            ]
            numbered = [(self._numbers[event], target) for event, target in transitions if event]
            self._transitions[state] = [
                (self._instance_of[event], event, to) for event, to in numbered
            ]
        return self._transitions[state]

    def _waiting(self, state: int, ahead: _Ahead) -> _Matches:
        transitions = self._from(state)
        return (
            frozenset((transition, ahead) for transition in transitions)
            if transitions
            else frozenset([(None, ahead)])
        )

    def after(self, matches: _Matches, event: int) -> _Matches:
        instance = self._instance_of[event]
        pending = [
            (transition, _with(ahead, instance, (*ahead[instance], event)))
            for transition, ahead in matches
        ]
        seen, kept = set(pending), []
        while pending:
            self.work += 1
            transition, ahead = match = pending.pop()
            if transition is None:
                kept += [] if any(ahead) else [match]
            elif not (own := ahead[transition[0]]):
                kept += [match] if self._fits(transition[2], ahead) else []
            elif own[0] == transition[1]:
                rest = _with(ahead, transition[0], own[1:])
                fresh = self._waiting(transition[2], rest) - seen
                seen |= fresh
                pending += fresh
        return frozenset(kept)

    def _fits(self, state: int, ahead: _Ahead) -> bool:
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


def _with(ahead: _Ahead, instance: int, events: tuple[int, ...]) -> _Ahead:
    return (*ahead[:instance], events, *ahead[instance + 1 :])
