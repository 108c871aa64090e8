"""The exact numbers of states and transitions that the explicit product would have."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lotus_tui.analysis.symbolic.events import Event
from lotus_tui.analysis.symbolic.mdd import EMPTY, Node
from lotus_tui.analysis.symbolic.relation import Relation, Row
from lotus_tui.analysis.symbolic.state_space import StateSpace
from lotus_tui.model.machine import TAU


def state_count(space: StateSpace) -> int:
    """All tuples that have ended are one state, and so are all that have an error."""
    count = space.forest.count
    return count(space.reachable) - count(space.ended) + bool(space.ended) + space.has_error


def transition_count(space: StateSpace) -> int:
    """Distinct triples of source, action and target, after hiding."""
    by_label = defaultdict(list)
    for event in space.events:
        by_label[TAU if event.action in space.system.hidden else event.action].append(event)
    return sum(map(_Counter(space).of_label, by_label.values())) if space.reachable else 0


class _Counter:
    def __init__(self, space: StateSpace) -> None:
        self._space, self._forest, self._relations = space, space.forest, space.relations
        self._layers = cache(space.forest.layers)
        self._known: dict[tuple[Node, Relation, Node], int] = {}

    def of_label(self, events: Sequence[Event]) -> int:
        space, forest = self._space, self._forest
        halves = [
            each
            for each in space.by_priority(space.reachable, space.safe_steps(events))
            if each[1].chains
        ]
        total = sum(
            paths * self._pairs(relation.level, node, relation, forest.full[relation.level])
            for sources, relation in halves
            for node, paths in self._layers(sources)[relation.level].items()
        )
        if forest.count(space.ended) > 1:
            total -= sum(
                self._pairs(0, sources, relation, space.ended) for sources, relation in halves
            )
            backwards = space.safe_steps(events, backwards=True)
            total += forest.count(space.predecessors(space.ended, backwards, space.reachable))
        if space.failing:
            total += forest.count(space.enabling(space.failing, space.failing_steps(events)))
        return total

    def _pairs(self, level: int, sources: Node, relation: Relation, targets: Node) -> int:
        """How many pairs of a source and a target the relation holds."""
        if not sources or not targets:
            return 0
        if relation is self._relations.identity:
            return self._forest.count(self._forest.intersection(sources, targets))
        found = self._known.get((sources, relation, targets))
        if found is None:
            found, children = 0, self._forest.children
            rows = relation.acting if relation.level == level else relation.passing
            for state, child in children[sources].items():
                for target, tail in self._without_repeats(rows[state]).items():
                    found += self._pairs(
                        level + 1, child, tail, children[targets].get(target, EMPTY)
                    )
            self._forest.spend(len(children[sources]))
            self._known[sources, relation, targets] = found
        return found

    def _without_repeats(self, row: Row) -> dict[int, Relation]:
        """A loop at this level and a step further down may be the same transition."""
        tails: dict[int, Relation] = {}
        for target, tail in row:
            other = tails.get(target)
            tails[target] = self._relations.union(tail.chains | other.chains) if other else tail
        return tails
