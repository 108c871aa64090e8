"""A refinable partition, which splits many blocks at once or one block cheaply."""

from __future__ import annotations

import numpy as np

from lotus_tui.graphs.arrays import ranges, run_starts
from lotus_tui.model.column import Indices


class Partition:
    """Block `b` is `order[start[b]:stop[b]]`.

    The largest piece of a split block keeps its number and the others get the next ones, so a
    state changes its number at most log n times.
    """

    def __init__(self, size: int) -> None:
        self.count = 1
        self.block: Indices = np.zeros(size, np.int64)
        self.order: Indices = np.arange(size)
        self.start: Indices = np.zeros(size, np.int64)
        self.stop: Indices = np.full(size, size)
        self._place: Indices = np.arange(size)
        self._time = 0
        self._parent: Indices = np.zeros(size, np.int64)
        self._born: Indices = np.zeros(size, np.int64)
        arrays = (self.block, self.order, self._place, self.start, self.stop)
        self._views = tuple(each.data for each in arrays)

    def sizes(self, blocks: Indices) -> Indices:
        return self.stop[blocks] - self.start[blocks]

    def members(self, blocks: Indices) -> Indices:
        return self.order[ranges(self.start[blocks], self.sizes(blocks))]

    def block_before(self, state: int, time: int) -> int:
        """The state's block before the split that came at `time`."""
        block = self.block[state]
        while self._born[block] >= time:
            block = self._parent[block]
        return int(block)

    def split_time(self, one: int, other: int) -> int:
        """The time of the split that separated two states."""
        mine, theirs, time = self.block[one], self.block[other], self._time + 1
        while mine != theirs:
            mine, theirs = min(mine, theirs), max(mine, theirs)
            time, theirs = self._born[theirs], self._parent[theirs]
        return int(time)

    def split_all(self, states: Indices, labels: Indices) -> None:
        """Splits `states` from the rest of their blocks, and from those with other labels."""
        if not len(states):
            return
        keys = self.block[states] * (int(labels.max()) + 1) + labels
        by_key = np.argsort(keys)
        states, firsts = states[by_key], np.flatnonzero(run_starts(keys[by_key]))
        owners = self.block[states]
        block_starts = np.flatnonzero(run_starts(owners))
        blocks, counts = owners[block_starts], np.diff(block_starts, append=len(states))
        suffixes = self.stop[blocks] - counts
        places = self._move_to_ends(states, suffixes, counts)
        self._number(
            np.concatenate((blocks, owners[firsts])),
            np.concatenate((self.start[blocks], places[firsts])),
            np.concatenate((suffixes - self.start[blocks], np.diff(firsts, append=len(states)))),
        )

    def split_one(self, own: int, pieces: list[list[int]]) -> None:
        """Splits `pieces` from each other and from the rest of the block `own`."""
        block, order, place, start, stop = self._views
        end, bounds = stop[own], []
        for piece in pieces:
            bounds.append((len(piece), end - len(piece)))
            for state in piece:
                end -= 1
                other, here = order[end], place[state]
                order[here], place[other], order[end], place[state] = other, here, state, end
        if end > start[own]:
            bounds.append((end - start[own], start[own]))
        bounds.sort()
        self._time += 1
        size, first = bounds.pop()
        start[own], stop[own] = first, first + size
        for size, first in bounds:
            start[self.count], stop[self.count] = first, first + size
            self._parent[self.count], self._born[self.count] = own, self._time
            for state in order[first : first + size]:
                block[state] = self.count
            self.count += 1

    def _move_to_ends(self, states: Indices, suffixes: Indices, counts: Indices) -> Indices:
        places, old = ranges(suffixes, counts), self._place[states]
        self.order[old] = -1
        displaced = self.order[places]
        displaced, vacated = displaced[displaced >= 0], old[old < np.repeat(suffixes, counts)]
        self.order[vacated], self._place[displaced] = displaced, vacated
        self.order[places], self._place[states] = states, places
        return places

    def _number(self, owners: Indices, starts: Indices, sizes: Indices) -> None:
        ranked = np.argsort(owners * (len(self.block) + 1) - sizes)
        ranked = ranked[sizes[ranked] > 0]
        numbers, starts, sizes = owners[ranked], starts[ranked], sizes[ranked]
        new = np.flatnonzero(~run_starts(numbers))
        fresh, self._time = self.count + np.arange(len(new)), self._time + 1
        self._parent[fresh], self._born[fresh] = numbers[new], self._time
        numbers[new] = fresh
        self.count += len(new)
        self.start[numbers], self.stop[numbers] = starts, starts + sizes
        self.block[self.members(numbers[new])] = np.repeat(numbers[new], sizes[new])
