"""Progress under fair choice: a run ends in a terminal set and takes all its actions for ever."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lotus_tui.analysis.logic.lasso import cycle_through
from lotus_tui.graphs.arrays import distinct_rows
from lotus_tui.graphs.digraph import Digraph
from lotus_tui.graphs.search import search
from lotus_tui.model.column import Mask
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Progress
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.run import Run


@dataclass(frozen=True)
class Starvation:
    """A terminal set in which something that should keep happening does not."""

    run: Run
    """A shortest way into the set, then a cycle in it unless the machine stops there."""
    actions: frozenset[str]
    """The set's visible actions."""
    starved: frozenset[str]


class TerminalSets:
    """The reachable strongly connected components that have no way out."""

    def __init__(self, machine: Machine, job: Job) -> None:
        self._machine, self._job = machine, job
        self._graph = Digraph(machine.state_count, machine.source, machine.target)
        self._tree = search(machine, job)
        self._component = self._graph.strong_components(job)
        self._terminal = self._graph.in_terminal_set(self._component) & self._tree.reached
        job.tick()
        steps = np.flatnonzero(
            self._terminal[machine.source] & machine.actions.where(lambda name: name != TAU)
        )
        owners = self._component[machine.source[steps]]
        job.tick()
        distinct = distinct_rows(owners, machine.actions.codes[steps])
        # One row for each visible action of each set.
        self._owners, self._actions = owners[distinct], machine.actions.take(steps[distinct])

    def violating(self, progress: Progress) -> Starvation | None:
        failing = ~self._with_any_of(progress.actions)
        if progress.given is not None:
            failing &= self._with_any_of(progress.given)
        return self._nearest(failing, progress.actions, progress.given)

    def lacking_any_action(self) -> Starvation | None:
        """The default check: every action of the alphabet is in every terminal set."""
        alphabet = self._machine.alphabet
        counts = np.bincount(self._owners, minlength=self._graph.size)
        return self._nearest(counts[self._component] < len(alphabet), alphabet)

    def _with_any_of(self, actions: frozenset[str]) -> Mask:
        having = self._owners[self._actions.where(actions.__contains__)]
        return self._graph.nodes(having)[self._component]

    def _nearest(
        self, failing: Mask, wanted: frozenset[str], shown: frozenset[str] | None = None
    ) -> Starvation | None:
        """The cycle has one of the actions in `shown`, if that is given."""
        self._job.tick()
        prefix = self._tree.run_to_nearest(failing & self._terminal)
        if prefix is None:
            return None
        acceptance_sets = [self._machine.actions.where(shown.__contains__)] if shown else []
        cycle = cycle_through(self._graph, prefix.end, self._component, acceptance_sets, self._job)
        run = Run(self._machine, (*prefix.steps, *cycle), len(prefix.steps)) if cycle else prefix
        rows = np.flatnonzero(self._owners == self._component[prefix.end])
        actions = frozenset(self._actions.take(rows))
        return Starvation(run, actions, wanted - actions)
