"""Process discovery: a machine from a log, by directly-follows, a prefix tree or k-tails.

Every method gives a deterministic machine that performs every trace.
"""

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


@dataclass
class _Dfa:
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
        dfa = _directly_follows(log, job)
        # An action always leads to the same state, so equal next steps mean equal futures.
        dfa = _merged(dfa, _tail_classes(dfa, 1, job), job)
    elif method == "ktails":
        dfa = _prefix_tree(log, job, closes_cycles=False)
        dfa = _merged(dfa, _tail_classes(dfa, k, job), job)
    else:
        dfa = _prefix_tree(log, job, closes_cycles=method == "heuristic")
    return _machine(dfa, name)


def _traces(log: Log, dfa: _Dfa, job: Job) -> Iterator[Actions]:
    for trace in log.variants:
        job.spend(len(trace), lambda: f"{len(dfa.exits):,} states")
        yield trace
        job.check_states(len(dfa.exits))


def _directly_follows(log: Log, job: Job) -> _Dfa:
    dfa = _Dfa()
    after: dict[str, int] = {}
    for trace in _traces(log, dfa, job):
        state = 0
        for action in trace:
            exits = dfa.exits[state]
            if action not in after:
                after[action] = dfa.new_state()
            state = exits[action] = after[action]
        dfa.ends.add(state)
    return dfa


def _prefix_tree(log: Log, job: Job, *, closes_cycles: bool) -> _Dfa:
    """With `closes_cycles`, a repeated action goes back to where it first led in its trace."""
    dfa = _Dfa()
    for trace in _traces(log, dfa, job):
        state = 0
        first_led_to: dict[str, int] = {}
        for action in trace:
            exits = dfa.exits[state]
            if action not in exits:
                exits[action] = first_led_to.get(action) or dfa.new_state()
            state = exits[action]
            if closes_cycles:
                first_led_to.setdefault(action, state)
        dfa.ends.add(state)
    return dfa


def _tail_classes(dfa: _Dfa, k: int, job: Job) -> list[int]:
    """A number for each state, equal for those with the same futures of up to `k` events.

    The end of a trace counts as an event.
    """
    classes = [0] * len(dfa.exits)
    for _ in range(k):
        job.tick("comparing futures")
        earlier = classes
        classes = _numbered(
            (state in dfa.ends, *sorted([(action, earlier[to]) for action, to in exits.items()]))
            for state, exits in enumerate(job.each(dfa.exits))
        )
        if classes == earlier:
            break
    return classes


def _numbered(keys: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _merged(dfa: _Dfa, classes: list[int], job: Job) -> _Dfa:
    """Each class as one state. Where that leaves an action two targets, those merge too."""
    leaders = list(range(len(dfa.exits)))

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
                for action, target in dfa.exits[gone].items():
                    pending.append((dfa.exits[kept].setdefault(action, target), target))
    kept_states = [state for state, own in enumerate(leaders) if own == state]
    numbers = {state: number for number, state in enumerate(kept_states)}
    exits = [
        {action: numbers[leader(target)] for action, target in dfa.exits[state].items()}
        for state in job.each(kept_states)
    ]
    return _Dfa(exits, {numbers[leader(state)] for state in dfa.ends})


def _machine(dfa: _Dfa, name: str) -> Machine:
    kinds = np.zeros(len(dfa.exits), np.uint8)
    final = [end for end in dfa.ends if all(to == end for to in dfa.exits[end].values())]
    kinds[final] = Kind.FINAL
    return Machine.generated(
        name,
        kinds,
        indices(state for state, exits in enumerate(dfa.exits) for _ in exits),
        Column.of(action for exits in dfa.exits for action in exits),
        indices(target for exits in dfa.exits for target in exits.values()),
    )
