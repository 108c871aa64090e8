"""The order of the components in a diagram, which decides its size.

Components that share actions should be close. The order as written and a greedy traversal are each
refined by FORCE (Aloul, Markov and Sakallah), and the one whose events span fewest levels is kept.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from heapq import heapify, heappop, heappush
from math import log
from typing import TypeAlias

_FORCE_ROUNDS = 20

_Edge: TypeAlias = tuple[int, ...]
"""Components that take part in one event."""


def level_order(sizes: Sequence[int], participants: Sequence[Collection[int]]) -> list[int]:
    """The components from the top down."""
    # An event of every component spans all levels in any order.
    edges = sorted({tuple(sorted(each)) for each in participants if 1 < len(each) < len(sizes)})
    incident: list[list[_Edge]] = [[] for _ in sizes]
    for edge in edges:
        for component in edge:
            incident[component].append(edge)
    starts = list(range(len(sizes))), _traversal(incident)
    orders = (order for start in starts for order in _force(start, edges, incident))
    _, order = min(orders, key=lambda each: each[0])
    # A large component makes wide nodes, and the top has fewest nodes.
    middle = (len(order) - 1) / 2
    weight_below = sum((level - middle) * log(sizes[each]) for level, each in enumerate(order))
    return order[::-1] if weight_below > len(order) else order


def _traversal(incident: Sequence[Sequence[_Edge]]) -> list[int]:
    """Each next component is the one most attached to those before it, the latest first."""
    attachment = dict.fromkeys(range(len(incident)), 0.0)
    queue = [(0.0, 0, len(edges), component) for component, edges in enumerate(incident)]
    heapify(queue)
    order: list[int] = []
    while attachment:
        *_, component = heappop(queue)
        if attachment.pop(component, None) is None:
            continue
        order.append(component)
        for edge in incident[component]:
            for other in filter(attachment.__contains__, edge):
                degree = len(incident[other])
                attachment[other] += 1 / (len(edge) - 1) / degree
                heappush(queue, (-attachment[other], -len(order), degree, other))
    return order


def _force(
    order: list[int], edges: Sequence[_Edge], incident: Sequence[Sequence[_Edge]]
) -> Iterator[tuple[int, list[int]]]:
    """Orders with their spans. Each round moves a component to the mean centre of its events."""
    for _ in range(_FORCE_ROUNDS):
        level = {component: at for at, component in enumerate(order)}
        levels = {edge: [level[component] for component in edge] for edge in edges}
        yield sum(max(each) - min(each) for each in levels.values()), order
        centre = {edge: sum(each) / len(each) for edge, each in levels.items()}
        pull = [
            sum(map(centre.__getitem__, own)) / len(own) if own else level[component]
            for component, own in enumerate(incident)
        ]
        earlier, order = order, sorted(order, key=pull.__getitem__)
        if order == earlier:
            return
