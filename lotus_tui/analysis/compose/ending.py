"""When a product has terminated."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lotus_tui.analysis.compose.packing import ERROR_KEY, Keys, Packing
from lotus_tui.model.column import Indices
from lotus_tui.model.machine import Kind, Machine


class Ending:
    """A tuple is finished when every component that has a final state is in one.

    None is if another component has an action outside those components' alphabets.
    """

    def __init__(self, machines: Sequence[Machine], packing: Packing) -> None:
        self._packing = packing
        finals = enumerate(machine.kinds == Kind.FINAL for machine in machines)
        self._finals = {at: is_final for at, is_final in finals if is_final.any()}
        covered = frozenset().union(*(machines[at].alphabet for at in self._finals))
        self._possible = bool(self._finals) and all(each.alphabet <= covered for each in machines)
        self.is_unanimous = len(self._finals) == len(machines)
        """Whether a finished tuple is final even if it can move."""

    def finished(self, keys: Keys) -> Indices:
        """The rows of `keys` that are finished."""
        if not self._possible:
            return np.zeros(0, np.int32)
        rows = np.flatnonzero(keys[:, 0] != ERROR_KEY)
        for at, is_final in self._finals.items():
            rows = rows[is_final[self._packing.field(keys[rows], at)]]
        # In the type of the transitions' columns, or searching those would copy them.
        return rows.astype(np.int32)

    def is_finished(self, key: int) -> bool:
        if not self._possible or key == ERROR_KEY:
            return False
        shifts, masks = self._packing.shifts, self._packing.masks
        return all(final[key >> shifts[at] & masks[at]] for at, final in self._finals.items())

    def has_fault(self, stuck: Keys) -> bool:
        """Whether any of these states with no way out is a deadlock or the error."""
        return len(self.finished(stuck)) < len(stuck)
