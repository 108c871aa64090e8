"""From the moves of a run to a `Trace` that can be drawn and explained."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass

from lotus_tui.model.chart import Act, Event, Moment, Trace
from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.rules import Move, Rules, Situation
from lotus_tui.scenarios.steps import Steps


@dataclass(frozen=True)
class Deadlock(Trace):
    """A trace that also knows what its events alone cannot tell."""

    held: tuple[tuple[Event, Event], ...] = ()
    """Blocked events, each with an event that is ordered before it or creates its instance."""


def moments_of(moves: Iterable[Move], steps: Steps) -> tuple[Moment, ...]:
    moments: list[Moment] = []
    sent: dict[int, deque[int]] = defaultdict(deque)
    for move in moves:
        atom, sent_at = move[0], None
        if len(move) == 1 and atom.message is not None:
            if atom.event.act is Act.OUT:
                sent[atom.message].append(len(moments))
            else:
                sent_at = sent[atom.message].popleft()
        label = steps.all[steps.number[atom.position]].label
        moments.append(Moment(label, tuple(each.event for each in move), sent_at))
    return tuple(moments)


def deadlock(
    instances: tuple[str, ...], moments: tuple[Moment, ...], ends: Iterable[tuple[Rules, Situation]]
) -> Deadlock:
    budget = Budget.unlimited()
    blocked: list[Event] = []
    held: list[tuple[Event, Event]] = []
    for rules, end in ends:
        if rules.is_complete(end, budget):
            continue
        for atom in rules.next_events(end, budget):
            blocked.append(atom.event)
            pending = (each for each in atom.waits if rules.lanes.is_pending(each, end[0], end[1]))
            held += [(atom.event, earlier.event) for earlier in pending]
    return Deadlock(
        instances, moments, True, tuple(dict.fromkeys(blocked)), tuple(dict.fromkeys(held))
    )
