"""An order in which to draw the items of one operand, with as many level arrows as it allows."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lotus_tui.model.chart import Act, Condition, Coregion, Event, Fragment, Item, events_of


@dataclass(eq=False)
class Node:
    item: Event | Condition | Fragment
    instances: tuple[str, ...]
    position: int
    region: list[Node] = field(default_factory=list)
    """All the events of its coregion, if it is in one."""
    after: list[Node] = field(default_factory=list)
    other_half: Node | None = None
    drawn: bool = False

    def does(self, act: Act) -> bool:
        return isinstance(self.item, Event) and self.item.act is act


def nodes_of(items: Sequence[Item]) -> list[Node]:
    nodes: list[Node] = []
    for item in items:
        if isinstance(item, Coregion):
            nodes += _region(item, len(nodes))
        elif instances := instances_of(item):
            nodes.append(Node(item, instances, len(nodes)))
    return nodes


def instances_of(item: Item) -> tuple[str, ...]:
    """The axes along which it has a place. A box holds everything that is drawn in it."""
    if isinstance(item, Event | Coregion):
        return (item.instance,)
    names = list(item.instances)
    if isinstance(item, Fragment):
        for inner in (inner for operand in item.operands for inner in operand.items):
            names += instances_of(inner)
            if not isinstance(inner, Fragment):
                names += [event.name for event in events_of([inner]) if event.act is Act.CREATE]
    return tuple(dict.fromkeys(names))


def _region(coregion: Coregion, position: int) -> list[Node]:
    region: list[Node] = []
    for offset, event in enumerate(coregion.events):
        region.append(Node(event, (coregion.instance,), position + offset, region))
    tagged = {event.tag: node for event, node in zip(coregion.events, region, strict=True)}
    for event, node in zip(coregion.events, region, strict=True):
        for tag in tagged.keys() & event.before:
            tagged[tag].after.append(node)
    return region


def in_drawing_order(nodes: Sequence[Node]) -> Iterator[tuple[Node, ...]]:
    """Every node once: alone, or an output with its input where they can be level."""
    axes = _Axes(nodes)
    while heads := axes.heads():
        chosen = _first_ready(heads) or (_untangling(heads),)
        yield chosen
        for node in chosen:
            node.drawn = True


_Heads = dict[str, list[Node]]


class _Axes:
    """What is still to be drawn along each instance."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._queues: dict[str, deque[Node]] = defaultdict(deque)
        for node in nodes:
            for instance in node.instances:
                self._queues[instance].append(node)
        created = set()
        for node in nodes:
            event = node.item
            if isinstance(event, Event) and event.act is Act.CREATE and event.name not in created:
                created.add(event.name)
                self._begin_with(node, event.name)

    def _begin_with(self, creation: Node, instance: str) -> None:
        if instance in creation.instances:
            return
        queue, place = self._queues[instance], 0
        # A condition or box shared by all may be written before the instance exists.
        for node in queue:
            if len(node.instances) == 1 or node.position > creation.position:
                break
            place += 1
        queue.insert(place, creation)
        creation.instances += (instance,)

    def heads(self) -> _Heads:
        """The nodes that may come next on each instance that has any left."""
        for queue in self._queues.values():
            while queue and queue[0].drawn:
                queue.popleft()
        return {name: _free(name, queue[0]) for name, queue in self._queues.items() if queue}


def _free(instance: str, first: Node) -> list[Node]:
    if not first.region or first.instances[0] != instance:
        return [first]
    left = [node for node in first.region if not node.drawn]
    return [node for node in left if all(earlier.drawn for earlier in node.after)] or left


def _awaited(node: Node, heads: _Heads) -> list[str]:
    """The instances that must move on before `node` can be drawn whole."""
    half = node.other_half
    parts = [node] if half is None or half.drawn else [node, half]
    return [name for part in parts for name in part.instances if part not in heads[name]]


def _first_ready(heads: _Heads) -> tuple[Node, ...]:
    ready = (node for nodes in heads.values() for node in nodes if not _awaited(node, heads))
    node = min(ready, key=_urgency, default=None)
    if node is None:
        return ()
    half = node.other_half
    if half is None or half.drawn:
        return (node,)
    return (node, half) if node.does(Act.OUT) else (half, node)


def _urgency(node: Node) -> tuple[bool, int]:
    """What keeps to one axis goes first, before an arrow across that axis can push it down."""
    half = node.other_half
    return len(node.instances) > 1 or (half is not None and not half.drawn), node.position


def _untangling(heads: _Heads) -> Node:
    """The half to draw ahead of its other half, when instances wait for each other in a ring.

    An output gives an arrow that runs down. Only a causal cycle needs an input, and one running up.
    """
    ring = min((_held_up_by(instance, heads) for instance in heads), key=len)
    nodes = sorted((node for name in ring for node in heads[name]), key=lambda node: node.position)
    return min(nodes, key=lambda node: (not node.does(Act.OUT), not node.does(Act.IN)))


def _held_up_by(instance: str, heads: _Heads) -> set[str]:
    reached, frontier = {instance}, [instance]
    while frontier:
        for node in heads[frontier.pop()]:
            fresh = set(_awaited(node, heads)) - reached
            reached |= fresh
            frontier += fresh
    return reached
