"""Traces that are the same chart: every instance sees the same sequence in each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.semantics import Step
from lotus_tui.scenarios.trace_dfa import Graph, build

_Views: TypeAlias = tuple[int, ...]
"""For each instance, a number that stands for the sequence that it sees."""
_Word: TypeAlias = tuple[int, "_Word"] | None


def representatives(graph: Graph, steps: Sequence[Step], budget: Budget) -> Graph:
    """The graph of one trace from each group."""
    if not graph.edges:
        return graph
    clashes = _Clashes(graph, steps)
    if _can_hasten(graph, clashes, budget):
        return _earliest(graph, clashes, budget)
    return _one_by_one(graph, steps, budget)


class _Clashes:
    """Sets of steps as masks. Two steps clash when they share an instance."""

    def __init__(self, graph: Graph, steps: Sequence[Step]) -> None:
        used = {step for edges in graph.edges for step, _ in edges}
        self.bit = {step: 1 << index for index, step in enumerate(used)}
        on: dict[str, int] = {}
        for step in used:
            for instance in steps[step].instances:
                on[instance] = on.get(instance, 0) | self.bit[step]
        apart: dict[frozenset[str], int] = {}
        for instances in {steps[step].instances for step in used}:
            apart[instances] = -1
            for instance in instances:
                apart[instances] &= ~on[instance]
        self.apart = {step: apart[steps[step].instances] for step in used}
        """The steps that do not clash with each."""


def _can_hasten(graph: Graph, clashes: _Clashes, budget: Budget) -> bool:
    """Whether a step that is possible now, and done later, could as well be done now.

    That is so of most drawn charts, but not of terms such as `a.b.c + b.a.d`.
    """
    bit, apart = clashes.bit, clashes.apart
    targets = [dict(edges) for edges in budget.job.each(graph.edges)]
    upcoming: list[int] = []  # steps that can be the next on their own instances
    for edges in graph.edges:
        budget.spend(len(edges) // 2)
        budget.job.tick()
        possible = 0
        for index, (step, target) in enumerate(edges):
            later = upcoming[target] & apart[step]
            possible |= bit[step] | later
            for passed, other in edges[:index]:
                if later & bit[passed] and targets[target].get(passed) != targets[other].get(
                    step, -1
                ):
                    return False
        upcoming.append(possible)
    return True


def _earliest(graph: Graph, clashes: _Clashes, budget: Budget) -> Graph:
    """The first trace of each group: a step passed over sleeps until its instance moves."""
    bit, apart = clashes.bit, clashes.apart
    upcoming: list[int] = []
    certain: list[int] = []  # steps that are the next on their instances, whatever happens
    for edges, tag in budget.job.each(zip(graph.edges, graph.ends, strict=True)):
        may, must = 0, -1 if tag is None else 0
        for step, target in edges:
            may |= bit[step] | upcoming[target] & apart[step]
            must &= bit[step] | certain[target] & apart[step]
        upcoming.append(may)
        certain.append(must)

    def expand(at: tuple[int, int]) -> tuple[list[tuple[int, tuple[int, int]]], int | None]:
        state, asleep = at
        budget.spend(len(graph.edges[state]))
        onward = []
        for step, target in graph.edges[state]:
            still = asleep & apart[step] & upcoming[target]
            if not asleep & bit[step] and not still & certain[target]:
                onward.append((step, (target, still)))
            asleep |= bit[step]
        return onward, graph.ends[state]

    return build((graph.root, 0), expand, budget)


def _one_by_one(graph: Graph, steps: Sequence[Step], budget: Budget) -> Graph:
    """Gather the groups of every state's endings in turn. Exact always, but it lists them."""
    instances = sorted(
        {name for edges in graph.edges for s, _ in edges for name in steps[s].instances}
    )
    axes = {name: index for index, name in enumerate(instances)}
    sequences: dict[tuple[int, int], int] = {}
    groups: list[dict[_Views, tuple[int, _Word]]] = []
    for edges, ending in zip(graph.edges, graph.ends, strict=True):
        own: dict[_Views, tuple[int, _Word]] = {}
        for step, target in edges:
            budget.spend(len(groups[target]))
            for views, (tag, word) in groups[target].items():
                longer = list(views)
                for axis in map(axes.__getitem__, steps[step].instances):
                    longer[axis] = sequences.setdefault((step, views[axis]), len(sequences) + 1)
                # A group in which this part can deadlock must be shown deadlocking.
                if tag > own.get(key := tuple(longer), (-1, None))[0]:
                    own[key] = (tag, (step, word))
        if ending is not None:
            own[(0,) * len(axes)] = (ending, None)
        groups.append(own)
    return _graph_of_words(list(groups[-1].values()), budget)


def _graph_of_words(words: list[tuple[int, _Word]], budget: Budget) -> Graph:
    children: list[dict[int, int]] = [{}]
    ends: dict[int, int] = {}
    for tag, word in words:
        node = 0
        while word is not None:
            budget.spend(1)
            step, word = word
            node = children[node].setdefault(step, len(children))
            if node == len(children):
                children.append({})
        ends[node] = tag
    return build(0, lambda node: (list(children[node].items()), ends.get(node)), budget)


def same_chart(graph: Graph, word: Sequence[int], steps: Sequence[Step], budget: Budget) -> Graph:
    """The traces in the group of `word`."""
    views: dict[str, list[int]] = {}
    for step in word:
        for instance in steps[step].instances:
            views.setdefault(instance, []).append(step)
    axes = {instance: index for index, instance in enumerate(views)}
    expected = [[*view, None] for view in views.values()]
    finished = tuple(map(len, views.values()))

    def expand(at: tuple[int, _Views]) -> tuple[list[tuple[int, tuple[int, _Views]]], int | None]:
        state, done = at
        budget.spend(len(graph.edges[state]))
        onward = []
        for step, target in graph.edges[state]:
            further = list(done)
            for axis in map(axes.get, steps[step].instances):
                if axis is None or expected[axis][done[axis]] != step:
                    break
                further[axis] += 1
            else:
                onward.append((step, (target, tuple(further))))
        return onward, graph.ends[state] if done == finished else None

    return build((graph.root, (0,) * len(views)), expand, budget)
