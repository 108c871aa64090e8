"""A tuple of component states packed into bit fields: a key.

One key is a Python integer. Many are the rows of an array of 64-bit words, lowest word first.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lotus_tui.model.column import Indices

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
