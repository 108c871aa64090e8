"""Lanes: the columns beside a receiver down which its messages run until they arrive."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from lotus_tui.drawing.msc.script import Kind, Step

Kerb = tuple[int, int]
"""An axis, and a side of it: -1 for left, 1 for right."""


def kerb_of(step: Step) -> Kerb:
    sender, receiver = step.axes
    return receiver, -1 if sender < receiver else 1


def is_half(step: Step) -> bool:
    return step.kind is Kind.SEND or step.kind is Kind.RECEIVE


def with_lanes(steps: Sequence[Step], pitch: int, limit: int) -> list[Step]:
    """Gives each flight a lane. Past `limit` lanes at a kerb, it becomes two numbered stubs."""
    busiest = _busiest(steps)
    taken: dict[Kerb, set[int]] = defaultdict(set)
    depths: dict[int, int] = {}
    numbers: dict[int, int] = {}
    placed = list(steps)
    for index, step in enumerate(steps):
        if not is_half(step):
            continue
        kerb = kerb_of(step)
        if step.flight in depths:
            depth = depths.pop(step.flight)
            taken[kerb].remove(depth)
        elif step.flight in numbers or len(taken[kerb]) == limit:
            placed[index] = _numbered(step, numbers.setdefault(step.flight, len(numbers) + 1))
            continue
        else:
            depth = depths[step.flight] = _free_depth(taken[kerb], min(busiest[kerb], limit))
            taken[kerb].add(depth)
        placed[index] = step._replace(lane=kerb[1] * (1 + pitch * (depth + 1)))
    return placed


def _free_depth(taken: set[int], depths: int) -> int:
    """Outside the older flights if possible: then only overtaking makes lines cross."""
    outside = max(taken, default=-1) + 1
    return outside if outside < depths else min(set(range(depths)) - taken)


def _busiest(steps: Sequence[Step]) -> Counter[Kerb]:
    flying: dict[Kerb, set[int]] = defaultdict(set)
    most: Counter[Kerb] = Counter()
    for step in filter(is_half, steps):
        kerb = kerb_of(step)
        flying[kerb] ^= {step.flight}
        most[kerb] = max(most[kerb], len(flying[kerb]))
    return most


def _numbered(step: Step, number: int) -> Step:
    sender, receiver = step.axes
    side = kerb_of(step)[1]
    if step.kind is Kind.SEND:
        return step._replace(kind=Kind.STUB_OUT, axes=(sender,), sign=f"#{number}", side=-side)
    return step._replace(kind=Kind.STUB_IN, axes=(receiver,), sign=f"#{number}", side=side)
