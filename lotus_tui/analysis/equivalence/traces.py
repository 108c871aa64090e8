"""Looking for a trace that only one of two states has, and following a trace in a machine."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lotus_tui.analysis.equivalence.graph import Graph
from lotus_tui.analysis.equivalence.subsets import check_members, closure, visible_moves
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Machine


def lone_trace(
    graph: Graph, starts: tuple[int, int], job: Job, *, first_only: bool = False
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
