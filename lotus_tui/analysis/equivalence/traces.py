"""Looking for a trace that only one of two states has, and following a trace in a machine."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lotus_tui.analysis.equivalence.lts import SILENT, Lts
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.text import counted


def distinguishing_trace(
    graph: Lts, starts: tuple[int, int], job: Job, *, first_only: bool = False
) -> tuple[int, list[int]] | None:
    """Which of `starts` has a trace that the other lacks, and a shortest one."""
    pairs = [(closure(graph, starts[:1]), closure(graph, starts[1:]))]
    seen, via, members = set(pairs), [(0, 0)], 0
    for number, (left, right) in enumerate(pairs):
        job.tick("" if number % 1024 else f"{len(pairs):,} pairs of subsets")
        job.check_states(len(pairs))
        if left == right or (first_only and set(left).issubset(right)):
            continue
        mine, theirs = visible_moves(graph, left), visible_moves(graph, right)
        if lone := mine.keys() - theirs.keys():
            return 0, [*_trace_to(number, via), min(lone)]
        if not first_only and (lone := theirs.keys() - mine.keys()):
            return 1, [*_trace_to(number, via), min(lone)]
        for action in sorted(mine):
            after = closure(graph, mine[action]), closure(graph, theirs[action])
            if after not in seen:
                members += len(after[0]) + len(after[1])
                check_members(members, job)
                seen.add(after)
                pairs.append(after)
                via.append((number, action))
    return None


def _trace_to(number: int, via: list[tuple[int, int]]) -> list[int]:
    trace = []
    while number:
        number, action = via[number]
        trace.append(action)
    return trace[::-1]


def follow(
    machine: Machine,
    start: int,
    trace: Sequence[str],
    job: Job,
    *,
    skips_silent: bool,
    may_end: Callable[[int], bool] = lambda state: True,
) -> list[int]:
    """The fewest transitions from `start` that perform `trace`, which must be possible."""
    places = [(start, 0)]
    via: dict[tuple[int, int], tuple[int, int] | None] = {places[0]: None}
    for state, done in places:
        if done == len(trace) and may_end(state):
            break
        job.tick()
        for step in machine.outgoing(state):
            action = machine.actions[step]
            advances = done < len(trace) and action == trace[done]
            place = (int(machine.target[step]), done + advances)
            if (advances or (skips_silent and action == TAU)) and place not in via:
                via[place] = (step, done)
                places.append(place)
    else:
        raise AssertionError(f"{machine.name} cannot follow its own trace")
    steps = []
    while came := via[state, done]:
        steps.append(came[0])
        state, done = int(machine.source[came[0]]), came[1]
    return steps[::-1]


Subset = tuple[int, ...]

_MEMBERS_PER_STATE = 10
"""A subset may be huge, so the state limit also bounds their members: this many for each state."""


def closure(graph: Lts, states: Iterable[int]) -> Subset:
    """`states`, and all that silent steps lead to."""
    silent_targets, seen = graph.silent_targets, set(states)
    found = list(seen)
    for state in found:
        for target in silent_targets[state]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return tuple(sorted(found))


def visible_moves(graph: Lts, states: Iterable[int]) -> dict[int, list[int]]:
    moves, targets = graph.outgoing, defaultdict(list)
    for state in states:
        for action, target in moves[state]:
            if action != SILENT:
                targets[action].append(target)
    return targets


def check_members(count: int, job: Job) -> None:
    if count > _MEMBERS_PER_STATE * job.max_states:
        raise LimitError(
            "following every trace takes more room than the state limit allows; "
            "raise it with --max-states"
        )


def subset_graph(
    graph: Lts, kind_of: Callable[[Subset], int], job: Job, *, errors_stop: bool
) -> tuple[Lts, list[Subset]]:
    """A graph without choice or silent steps that has the traces of state 0, and its subsets."""
    subsets = [closure(graph, [0])]
    numbers = {subsets[0]: 0}
    kinds, rows, members = [], array("q"), 0
    for number, subset in enumerate(subsets):
        members += len(subset)
        job.tick("" if number % 1024 else counted(len(subsets), "subset"))
        job.check_states(len(subsets))
        check_members(members, job)
        kinds.append(kind_of(subset))
        if errors_stop and kinds[-1] == Kind.ERROR:
            continue
        for action, targets in sorted(visible_moves(graph, subset).items()):
            after = closure(graph, targets)
            if numbers.setdefault(after, len(subsets)) == len(subsets):
                subsets.append(after)
            rows.extend((number, action, numbers[after]))
    source, action_column, target = np.array(rows, np.int64).reshape(-1, 3).T
    return Lts.of(np.array(kinds, np.uint8), source, action_column, target), subsets
