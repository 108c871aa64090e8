"""What is true after each step of a machine: a bit for each of a formula's atoms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lotus_tui.analysis.logic.lasso import IDLE, Graph
from lotus_tui.analysis.logic.product import LabelledGraph, product
from lotus_tui.model.column import Column, indices
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Fluent, Happened
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.transitions import Transitions


class Labelling:
    """An action's effect has a bit for each atom that it makes true, and above those, false."""

    def __init__(self, atoms: Iterable[Fluent | Happened]) -> None:
        listed = list(atoms)
        self._width = len(listed)
        self._fluents = self._initially = 0
        effects: dict[str, int] = defaultdict(int)
        for bit, atom in enumerate(listed):
            for action in atom.on if isinstance(atom, Fluent) else atom.actions:
                effects[action] |= 1 << bit
            if isinstance(atom, Fluent):
                self._fluents |= 1 << bit
                self._initially |= atom.initially << bit
                for action in atom.off:
                    effects[action] |= 1 << (self._width + bit)
        self._effects = dict(effects)

    def lacking(self, machine: Machine) -> list[str]:
        return sorted(self._effects.keys() - machine.alphabet - {TAU})

    def with_self_loops(self, machine: Machine) -> Machine:
        """With a loop, in all but error states, for the actions that only the formula has."""
        # Actions with one effect cannot be told apart, so the first stands for them all.
        free = {self._effects[action]: action for action in reversed(self.lacking(machine))}
        states = indices(np.flatnonzero(machine.kinds != Kind.ERROR)) if free else indices()
        for action in sorted(free.values()):
            loops = Transitions(states, Column.constant(action, len(states)), states)
            machine = replace(machine, transitions=machine.transitions.append(loops))
        return machine

    def label_edges(self, machine: Machine, job: Job, *, idling: bool = False) -> LabelledGraph:
        """With `idling`, a state that has no way out gets a loop in which nothing happens."""
        graph = Graph.of(machine)
        by_action = Column.of(self._effects.get(action, 0) for action in machine.actions.values)
        effects = Column(by_action.codes[machine.actions.codes], by_action.values)
        if idling:
            stuck = np.flatnonzero(~graph.nodes(graph.source)).astype(np.int32)
            graph = replace(
                graph,
                source=np.concatenate([graph.source, stuck]),
                target=np.concatenate([graph.target, stuck]),
                step=np.concatenate([graph.step, np.full_like(stuck, IDLE)]),
            )
            effects = effects.joined(Column.constant(0, len(stuck)))
        read = LabelledGraph(graph, effects)
        return product(read, self._initially, self._after, job)[0] if self._fluents else read

    def _after(self, fluents: int, effect: int) -> list[tuple[int, int]]:
        ended, begun = divmod(effect, 1 << self._width)
        true_now = fluents & ~ended | begun
        return [(true_now & self._fluents, true_now)]
