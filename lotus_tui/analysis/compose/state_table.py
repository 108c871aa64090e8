"""The visited states of a product: tuples packed into keys, and a hash table that numbers them.

A key holds each component's state in a bit field. One key is a Python integer. Many are the rows of
an array of 64-bit words, lowest word first.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lotus_tui.graphs.arrays import write_first
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job

Keys = NDArray[np.uint64]

WORD_BITS = 64
WORD_MASK = (1 << WORD_BITS) - 1

ERROR_KEY = 1
"""The lowest bit is in no field, so this is no tuple's key."""


class Packing:
    """Where each component's field is. No field crosses from one word to the next."""

    def __init__(self, state_counts: Sequence[int]) -> None:
        self.shifts: list[int] = []
        self.masks: list[int] = []
        used = ERROR_KEY.bit_length()
        for count in state_counts:
            bits = (count - 1).bit_length()
            if used % WORD_BITS + bits > WORD_BITS:
                used += -used % WORD_BITS
            self.shifts.append(used if bits else 0)
            self.masks.append((1 << bits) - 1)
            used += bits
        self.words = -(-used // WORD_BITS)
        self._word_of, shifts_in_word = np.divmod(self.shifts, WORD_BITS)
        self._shifts_in_word = shifts_in_word.astype(np.uint64)
        self._masks = np.array(self.masks, np.uint64)

    def pack(self, states: Sequence[int]) -> int:
        return sum(int(state) << shift for state, shift in zip(states, self.shifts, strict=True))

    def unpack(self, keys: Keys) -> Indices:
        """A row for each key, with a column for each component."""
        words = keys if self.words == 1 else keys.take(self._word_of, axis=1)
        fields: Keys = words >> self._shifts_in_word
        fields &= self._masks
        return fields.view(np.int64)

    def field(self, keys: Keys, component: int) -> Indices:
        """One component's state in each key."""
        words: Keys = keys[:, self._word_of[component]]
        fields: Keys = words >> self._shifts_in_word[component] & self._masks[component]
        return fields.view(np.int64)

    def field_of_one(self, keys: Keys, row: int, component: int) -> int:
        word, shift = divmod(self.shifts[component], WORD_BITS)
        return int(keys[row, word]) >> shift & self.masks[component]

    def spread(self, values: Indices, components: Indices) -> Keys:
        """For each value, a key that has it in its component's field and nothing else."""
        keys = np.zeros((len(values), self.words), np.uint64)
        shifted = values.astype(np.uint64) << self._shifts_in_word[components]
        keys[np.arange(len(values)), self._word_of[components]] = shifted
        return keys


_EMPTY = -1
_GOLDEN_RATIO = 0x9E3779B97F4A7C15
# A batch takes as many rounds as its longest probe, so the table is kept sparse.
_SLOTS_PER_KEY = 4
_FIRST_CAPACITY = 256
_REHASH_BATCH = 1 << 16


class StateTable:
    """Numbers keys from 0 in the order first met. Open addressing with linear probing."""

    def __init__(self, words: int, job: Job) -> None:
        self.count = 0
        self._words, self._job = words, job
        self._word_shifts = range(0, words * WORD_BITS, WORD_BITS)
        self._allocate(_FIRST_CAPACITY)

    @property
    def keys(self) -> Keys:
        return self._keys[: self.count]

    def key(self, number: int) -> int:
        if self._words == 1:
            return self._word_view[number]
        at = number * self._words
        return int.from_bytes(self._word_view[at : at + self._words], "little")

    def number(self, key: int) -> int:
        if self.count == len(self._keys):
            self._grow(self.count + 1)
        slots, slot = self._slot_view, self._home(key)
        while (number := slots[slot]) != _EMPTY:
            if self.key(number) == key:
                return number
            slot = (slot + 1) % len(slots)
        slots[slot] = number = self.count
        for at, shift in enumerate(self._word_shifts, number * self._words):
            self._word_view[at] = key >> shift & WORD_MASK
        self.count += 1
        return number

    def numbers(self, keys: Keys) -> Indices:
        """As `number` for each key in turn."""
        first, end = self.count, self.count + len(keys)
        if end > len(self._keys):
            self._grow(end)
        # Each key is stored as if new. Those that prove to be are then closed up.
        self._keys[first:end] = keys
        tentative = np.arange(first, end, dtype=np.int32)
        slots = self._probe(keys, tentative)
        new = np.flatnonzero(self._slots.take(slots) == tentative)
        self.count += len(new)
        self._keys[first : self.count] = keys.take(new, axis=0)
        self._slots[slots[new]] = tentative[: len(new)]
        return self._slots.take(slots)

    def _probe(self, keys: Keys, numbers: Indices) -> Indices:
        """Each key's slot. An empty one goes to the number of the first key to come to it."""
        slots = self._homes(keys)
        looking = self._try_slots(slots, keys, numbers)
        while len(looking):
            slots[looking] = tried = (slots[looking] + 1) & (len(self._slots) - 1)
            looking = looking[self._try_slots(tried, keys.take(looking, axis=0), numbers[looking])]
        return slots

    def _try_slots(self, slots: Indices, keys: Keys, numbers: Indices) -> Indices:
        """Claims the empty slots, and returns the positions of those that hold another key."""
        held = self._slots.take(slots)
        empty = np.flatnonzero(held == _EMPTY)
        claimed = slots[empty]
        write_first(self._slots, claimed, numbers[empty])
        held[empty] = self._slots.take(claimed)
        differences = self._keys.take(held, axis=0) != keys
        differs = differences[:, 0]
        for word in differences.T[1:]:
            differs = differs | word
        return np.flatnonzero(differs)

    def _home(self, key: int) -> int:
        mixed = 0
        for shift in self._word_shifts:
            mixed = (mixed ^ key >> shift) * _GOLDEN_RATIO & WORD_MASK
            mixed ^= mixed >> 32
        return (mixed * _GOLDEN_RATIO & WORD_MASK) >> self._spare_bits

    def _homes(self, keys: Keys) -> Indices:
        """As `_home` for each key."""
        mixed = np.zeros(len(keys), np.uint64)
        for word in keys.T:
            mixed ^= word
            mixed *= np.uint64(_GOLDEN_RATIO)
            mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(_GOLDEN_RATIO)
        mixed >>= np.uint64(self._spare_bits)
        return mixed.view(np.int64)

    def _allocate(self, capacity: int) -> None:
        self._keys: Keys = np.empty((capacity, self._words), "<u8")
        self._slots: Indices = np.full(capacity * _SLOTS_PER_KEY, _EMPTY, np.int32)
        self._word_view, self._slot_view = self._keys.reshape(-1).data, self._slots.data
        self._spare_bits = WORD_BITS - (len(self._slots) - 1).bit_length()

    def _grow(self, needed: int) -> None:
        keys = self.keys
        self._allocate(1 << (needed - 1).bit_length())
        self._keys[: self.count] = keys
        for start in range(0, self.count, _REHASH_BATCH):
            self._job.tick()
            batch = keys[start : start + _REHASH_BATCH]
            self._probe(batch, np.arange(start, start + len(batch), dtype=np.int32))
