"""Putting what lies along each instance into one order that reads well from top to bottom."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from lotus_tui.model.chart import Act, Condition, Coregion, Event, Fragment, Item
from lotus_tui.model.job import Job

Channel: TypeAlias = tuple[str, str, str, str]
Lanes: TypeAlias = dict[str, list[int]]
"""For each instance, the numbers of its items from top to bottom."""

_AT_ONCE, _SLOPING, _PARTLY_WAITING, _WAITING = range(4)


def channel_of(event: Event) -> Channel:
    """An output and an input can pair only if this is equal."""
    return event.sender, event.receiver, event.name, event.id


def instances_of(item: Item) -> tuple[str, ...]:
    return item.instances if isinstance(item, Condition | Fragment) else (item.instance,)


def in_reading_order(items: Sequence[Item], job: Job) -> list[Item]:
    lanes: Lanes = defaultdict(list)
    for number, item in enumerate(items):
        for instance in instances_of(item):
            lanes[instance].append(number)
    return [items[number] for number in interleaved(items, lanes, job)]


def interleaved(items: Sequence[Item], lanes: Lanes, job: Job) -> Iterator[int]:
    """Item numbers, each input straight after its output where it can be, else lowest first.

    It stops short if two instances have the items that they share in different orders.
    """
    weave = _Weave(items, lanes)
    number = weave.choose()
    while number is not None:
        job.tick()
        yield number
        weave.take(number)
        arrival = weave.arrival(number)
        number = weave.choose() if arrival is None else arrival


def _events(item: Item) -> tuple[Event, ...]:
    if isinstance(item, Event):
        return (item,)
    return item.events if isinstance(item, Coregion) else ()


class _Weave:
    def __init__(self, items: Sequence[Item], lanes: Lanes) -> None:
        self._items = items
        self._lanes = {instance: deque(lane) for instance, lane in lanes.items()}
        self._in_transit: Counter[Channel] = Counter()
        events = [event for item in items for event in _events(item)]
        self._unborn = {event.name for event in events if event.act is Act.CREATE}
        self._awaited = Counter(tag for event in events for tag in event.before)

    def choose(self) -> int | None:
        heads = Counter(lane[0] for lane in self._lanes.values() if lane)
        best, least = None, _WAITING + 1
        for number in sorted(heads):
            is_reached = heads[number] == len(instances_of(self._items[number]))
            if is_reached and (cost := self._cost(number)) < least:
                best, least = number, cost
                if cost == _AT_ONCE:
                    break
        return best

    def take(self, number: int) -> None:
        for instance in instances_of(self._items[number]):
            self._lanes[instance].popleft()
        for event in _events(self._items[number]):
            if event.is_paired:
                self._in_transit[channel_of(event)] += 1 if event.act is Act.OUT else -1
            elif event.act is Act.CREATE:
                self._unborn.discard(event.name)
            for tag in event.before:
                self._awaited[tag] -= 1

    def arrival(self, number: int) -> int | None:
        """An input of this item's output, if that is the next thing on its instance."""
        for sent in _events(self._items[number]):
            lane = self._lanes.get(sent.partner) if sent.act is Act.OUT else None
            head = self._items[lane[0]] if lane and sent.is_paired else None
            if not (isinstance(head, Event) and head.is_paired and head.act is Act.IN):
                continue
            if channel_of(head) == channel_of(sent) and not self._is_held(head):
                return self._lanes[sent.partner][0]
        return None

    def _cost(self, number: int) -> int:
        item = self._items[number]
        if isinstance(item, Coregion):
            waits = item.instance in self._unborn or any(map(self._lacks_output, item.events))
            return _PARTLY_WAITING if waits else _AT_ONCE
        if not isinstance(item, Event):
            return _AT_ONCE
        if self._is_held(item) or self._lacks_output(item):
            return _WAITING
        crosses = item.is_paired and item.act is Act.OUT and item.partner != item.instance
        return _SLOPING if crosses and self.arrival(number) is None else _AT_ONCE

    def _is_held(self, event: Event) -> bool:
        return event.instance in self._unborn or self._awaited[event.tag] > 0

    def _lacks_output(self, event: Event) -> bool:
        return event.is_paired and event.act is Act.IN and self._in_transit[channel_of(event)] < 1
