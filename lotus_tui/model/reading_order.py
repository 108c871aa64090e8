"""The top-to-bottom order of a chart's items, given their order along each instance.

It is a greedy topological sort that puts each input straight after its output where it can, so
that the message is drawn level. A causal cycle is broken, not refused.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from lotus_tui.model.chart import (
    Act,
    Coregion,
    Event,
    Fragment,
    Item,
    instances_of,
    own_events,
    pair_events,
)
from lotus_tui.model.job import Job


@dataclass(eq=False, slots=True)
class Node:
    """What is placed as a whole: an item, or one event of a coregion that is split."""

    item: Item
    instances: tuple[str, ...]
    position: int
    events: range
    """Indexes into `own_events` of the items."""
    coregion: Coregion | None = None
    siblings: Sequence[Node] = ()
    """All the nodes of its coregion, if it has one."""
    after: list[Node] = field(default_factory=list)
    """What must be placed first, apart from the order along its instances."""
    other_half: Node | None = None
    """The output or input that it should be level with."""
    placed: bool = False
    priority: tuple[bool, int] = (False, 0)
    """Of the nodes that are ready, the least goes first."""

    def does(self, act: Act) -> bool:
        return isinstance(self.item, Event) and self.item.act is act

    @property
    def with_other_half(self) -> tuple[Node, ...]:
        """Output first; alone if there is no other half left to place."""
        half = self.other_half
        if half is None or half.placed:
            return (self,)
        return (self, half) if self.does(Act.OUT) else (half, self)


def in_reading_order(
    items: Sequence[Item], job: Job, along: Mapping[str, Sequence[int]] | None = None
) -> list[int]:
    """The indexes of one operand's items in reading order, which keeps to theirs where it can.

    `along` gives the indexes on each instance, if they are not simply ascending. The result stops
    short if two instances have the items that they share in different orders.
    """
    nodes = nodes_of(items, pair_events(own_events(items)), compact=False)
    queues = _queues(nodes)
    if along is not None:
        queues = {name: deque(nodes[index] for index in along[name]) for name in along}
        for node in nodes:
            if isinstance(node.item, Fragment):
                node.instances = node.item.instances
    scheduler = _Scheduler(nodes, queues, compact=False)
    return [node.position for group in job.each(scheduler.groups()) for node in group]


def scheduled(
    nodes: Sequence[Node], compact: bool, in_order: bool = False
) -> Iterator[tuple[Node, ...]]:
    """The nodes in reading order: alone, or an output with its input where they can be level.

    With `compact`, local events go before arrows that could push them down, unless `in_order`.
    """
    return _Scheduler(nodes, _queues(nodes), compact, in_order).groups()


def nodes_of(items: Sequence[Item], partners: Sequence[int | None], compact: bool) -> list[Node]:
    """The nodes of one operand, whose `own_events` pair as `partners` says.

    With `compact`, coregions are split, so that other instances' events may come between theirs.
    """
    nodes: list[Node] = []
    owners: list[Node] = []
    for item in items:
        coregion = item if isinstance(item, Coregion) else None
        siblings: list[Node] = []
        for part in coregion.events if coregion and compact else [item]:
            size = len(part.events) if isinstance(part, Coregion) else isinstance(part, Event)
            events = range(len(owners), len(owners) + size)
            node = Node(part, instances_of(part), len(nodes), events, coregion, siblings)
            nodes.append(node)
            owners += [node] * len(events)
            if coregion:
                siblings.append(node)
    _link(own_events(items), owners, partners, compact)
    return nodes


def _link(
    events: list[Event], owners: list[Node], partners: Sequence[int | None], compact: bool
) -> None:
    """Sets `other_half` and `after`, from messages and general ordering."""
    tagged: dict[str, list[Node]] = defaultdict(list)
    for event, node in zip(events, owners, strict=True):
        tagged[event.tag].append(node)
    for event, node, partner in zip(events, owners, partners, strict=True):
        waiting = [later for tag in event.before for later in tagged[tag]]
        if event.act is Act.OUT and partner is not None:
            half = owners[partner]
            if compact or not (node.coregion or half.coregion or event.partner == event.instance):
                node.other_half, half.other_half = half, node
            else:
                waiting.append(half)
        for later in waiting:
            if later is not node:
                later.after.append(node)


def _queues(nodes: Iterable[Node]) -> dict[str, deque[Node]]:
    queues: dict[str, deque[Node]] = defaultdict(deque)
    for node in nodes:
        for instance in node.instances:
            queues[instance].append(node)
    return queues


class _Scheduler:
    def __init__(
        self,
        nodes: Sequence[Node],
        queues: dict[str, deque[Node]],
        compact: bool,
        in_order: bool = False,
    ):
        self._queues, self._compact, self._in_order = queues, compact, in_order
        self._heads: dict[str, list[Node]] = {}
        """The nodes that may come next on each instance that has any left."""
        self._created: set[str] = set()
        for node in nodes:
            for event in own_events([node.item]):
                if event.act is Act.CREATE and event.name not in self._created:
                    self._order_creation(node, event.name)
        for node in nodes:
            node.priority = self._priority(node)
            if in_order:
                node.after = [each for each in node.after if each.siblings is not node.siblings]
        self._advance(queues)

    def _order_creation(self, creation: Node, instance: str) -> None:
        if instance in creation.instances:
            return
        self._created.add(instance)
        for node in self._queues.get(instance, ()):
            if len(node.instances) == 1 or node.position > creation.position:
                for first in node.siblings or [node]:
                    first.after.append(creation)
                return
            # A condition or box shared by all may be written before the instance exists.
            creation.after.append(node)

    def groups(self) -> Iterator[tuple[Node, ...]]:
        while group := self._first_ready() or self._break_cycle():
            yield group
            for node in group:
                node.placed = True
                self._advance(node.instances)
            if len(group) == 1 and (half := group[0].other_half):
                half.priority = self._priority(half)

    def _advance(self, instances: Iterable[str]) -> None:
        for instance in instances:
            queue = self._queues[instance]
            while queue and queue[0].placed:
                queue.popleft()
            if not queue:
                self._heads.pop(instance, None)
            else:
                self._heads[instance] = (
                    _free(queue[0].siblings) if queue[0].coregion else [queue[0]]
                )

    def _awaited(self, node: Node) -> Iterator[str]:
        """The instances that must move on before `node` and its other half can be placed."""
        group = node.with_other_half
        for part in group:
            for name in part.instances:
                if part not in self._heads[name]:
                    yield name
            for earlier in part.after:
                if not earlier.placed and earlier not in group:
                    yield from earlier.instances

    def _first_ready(self) -> tuple[Node, ...]:
        heads = [node for nodes in self._heads.values() for node in nodes]
        for node in sorted(
            heads, key=self._as_written if self._in_order else attrgetter("priority")
        ):
            if next(self._awaited(node), None) is None:
                return node.with_other_half
        return ()

    def _as_written(self, node: Node) -> tuple[bool, int]:
        """The events of a coregion leave their written order only if nothing else is ready."""
        group = node.with_other_half
        is_early = any(
            part.coregion and self._heads[part.instances[0]][0] not in group for part in group
        )
        return is_early, group[0].position

    def _priority(self, node: Node) -> tuple[bool, int]:
        group = node.with_other_half
        if not self._compact:
            if not node.after:
                return False, group[0].position
            # An input follows its output closely, even if that is in a coregion.
            coregions = [earlier.position for earlier in node.after if earlier.coregion]
            return False, min([group[0].position, *coregions])
        return len(node.instances) + len(group) > 2 or node.does(Act.CREATE), node.position

    def _break_cycle(self) -> tuple[Node, ...]:
        """The node to place ahead of its turn, when instances wait for each other in a cycle."""
        cycle: Collection[str] = self._heads
        if self._compact:
            cycle = min(map(self._blockers, self._heads), key=len, default=())
        reached = [
            node
            for instance in cycle
            for node in self._heads[instance]
            if all(node in self._heads[name] for name in node.instances)
        ]
        return (min(reached, key=_harm),) if reached else ()

    def _blockers(self, instance: str) -> set[str]:
        """The instances reachable from `instance` in the wait-for graph."""
        reached, frontier = {instance}, [instance]
        while frontier:
            for node in self._heads[frontier.pop()]:
                fresh = set(self._awaited(node)) - reached
                reached |= fresh
                frontier += fresh
        return reached


def _free(siblings: Sequence[Node]) -> list[Node]:
    """The nodes of a coregion that its general ordering lets come next; in a cycle, all."""
    left = [node for node in siblings if not node.placed]
    waiting = set(left)
    return [node for node in left if waiting.isdisjoint(node.after)] or left


def _harm(node: Node) -> tuple[int, int]:
    """An early output only slopes its arrow down. An early input makes it run up."""
    if node.does(Act.OUT) and all(earlier.placed for earlier in node.after):
        return 0, node.position
    return (1 if isinstance(node.item, Coregion) else 2 if node.does(Act.IN) else 3), node.position
