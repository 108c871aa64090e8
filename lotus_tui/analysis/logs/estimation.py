"""Maximum-likelihood probabilities: a transition's uses over the departures from its state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from lotus_tui.model.column import Column
from lotus_tui.model.distribution import with_probabilities
from lotus_tui.model.machine import Machine


@dataclass(frozen=True)
class Annotation:
    machine: Machine
    departures: Counter[int]
    """By state number."""
    undecided: list[int]
    """The states that no trace left, and that still lack a probability."""


def annotate(machine: Machine, uses: Mapping[int, int]) -> Annotation:
    """A state that was never left keeps its probabilities; its only way out, if bare, gets 1."""
    sources: list[int] = machine.source.tolist()
    exits: list[int] = np.bincount(machine.source).tolist()
    departures = Counter[int]()
    for step, count in uses.items():
        departures[sources[step]] += count
    # Pairs of integers are far quicker to make and to hash than fractions.
    ratios: list[tuple[int, int] | None] = []
    undecided: dict[int, None] = {}
    for step, (state, earlier) in enumerate(zip(sources, machine.probabilities, strict=True)):
        if total := departures.get(state):
            ratios.append((uses.get(step, 0), total))
        elif earlier is not None:
            ratios.append(earlier.as_integer_ratio())
        elif exits[state] == 1:
            ratios.append((1, 1))
        else:
            ratios.append(None)
            undecided[state] = None
    column = Column.of(ratios)
    values = tuple(Fraction(*ratio) if ratio else None for ratio in column.values)
    annotated = with_probabilities(machine, Column(column.codes, values))
    return Annotation(annotated, departures, list(undecided))
