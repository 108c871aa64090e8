"""A machine from a log. Every method gives a deterministic one that performs every trace."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lotus_tui.model.column import Column, indices
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.log import Actions, Log
from lotus_tui.model.machine import Kind, Machine

Method = Literal["follows", "heuristic", "ktails", "tree"]
_A_TICK = 4096


@dataclass
class _Draft:
    """State 0 is initial."""

    exits: list[dict[str, int]] = field(default_factory=lambda: [{}])
    ends: set[int] = field(default_factory=set)

    def new_state(self) -> int:
        self.exits.append({})
        return len(self.exits) - 1


def learn(
    log: Log, method: Method = "follows", k: int = 2, name: str = "Learned", job: Job | None = None
) -> Machine:
    """A state is final if traces end in it and none goes on to another."""
    if k < 0:
        raise InputError("k must be 0 or more")
    job = job or Job()
    if method == "follows":
        draft = _by_last_action(log, job)
        # An action always leads to the same state, so equal next steps mean equal futures.
        draft = _merged(draft, _tail_classes(draft, 1, job), job)
    elif method == "ktails":
        draft = _by_prefix(log, job, closes_cycles=False)
        draft = _merged(draft, _tail_classes(draft, k, job), job)
    else:
        draft = _by_prefix(log, job, closes_cycles=method == "heuristic")
    return _machine(draft, name)


def _traces(log: Log, draft: _Draft, job: Job) -> Iterator[Actions]:
    for number, trace in enumerate(log.variants):
        if number % _A_TICK == 0:
            job.tick(f"{len(draft.exits):,} states")
        yield trace
        job.check_states(len(draft.exits))


def _by_last_action(log: Log, job: Job) -> _Draft:
    draft = _Draft()
    after: dict[str, int] = {}
    for trace in _traces(log, draft, job):
        state = 0
        for action in trace:
            exits = draft.exits[state]
            if action not in after:
                after[action] = draft.new_state()
            state = exits[action] = after[action]
        draft.ends.add(state)
    return draft


def _by_prefix(log: Log, job: Job, *, closes_cycles: bool) -> _Draft:
    """With `closes_cycles`, a repeated action goes back to where it first led in its trace."""
    draft = _Draft()
    for trace in _traces(log, draft, job):
        state = 0
        first_led_to: dict[str, int] = {}
        for action in trace:
            exits = draft.exits[state]
            if action not in exits:
                exits[action] = first_led_to.get(action) or draft.new_state()
            state = exits[action]
            if closes_cycles:
                first_led_to.setdefault(action, state)
        draft.ends.add(state)
    return draft


def _tail_classes(draft: _Draft, k: int, job: Job) -> list[int]:
    """A number for each state, equal for those with the same futures of up to `k` events.

    The end of a trace counts as an event.
    """
    classes = [0] * len(draft.exits)
    for _ in range(k):
        job.tick("comparing futures")
        earlier = classes
        classes = _numbered(
            (state in draft.ends, *sorted([(action, earlier[to]) for action, to in exits.items()]))
            for state, exits in enumerate(job.each(draft.exits))
        )
        if classes == earlier:
            break
    return classes


def _numbered(keys: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _merged(draft: _Draft, classes: list[int], job: Job) -> _Draft:
    """Each class as one state. Where that leaves an action two targets, those merge too."""
    leaders = list(range(len(draft.exits)))

    def leader(state: int) -> int:
        while leaders[state] != state:
            leaders[state] = leaders[leaders[state]]
            state = leaders[state]
        return state

    job.tick("merging states")
    first_of_class: dict[int, int] = {}
    for state, own_class in enumerate(classes):
        pending = [(first_of_class.setdefault(own_class, state), state)]
        while pending:
            job.tick()
            kept, gone = sorted(map(leader, pending.pop()))
            if kept != gone:
                leaders[gone] = kept
                for action, target in draft.exits[gone].items():
                    pending.append((draft.exits[kept].setdefault(action, target), target))
    kept_states = [state for state, own in enumerate(leaders) if own == state]
    numbers = {state: number for number, state in enumerate(kept_states)}
    exits = [
        {action: numbers[leader(target)] for action, target in draft.exits[state].items()}
        for state in job.each(kept_states)
    ]
    return _Draft(exits, {numbers[leader(state)] for state in draft.ends})


def _machine(draft: _Draft, name: str) -> Machine:
    kinds = np.zeros(len(draft.exits), np.uint8)
    final = [end for end in draft.ends if all(to == end for to in draft.exits[end].values())]
    kinds[final] = Kind.FINAL
    return Machine.generated(
        name,
        kinds,
        indices(state for state, exits in enumerate(draft.exits) for _ in exits),
        Column.of(action for exits in draft.exits for action in exits),
        indices(target for exits in draft.exits for target in exits.values()),
    )
