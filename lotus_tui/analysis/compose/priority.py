"""Which steps a priority leaves."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.program import Priority


def preferred_actions(actions: Sequence[str], priority: Priority) -> Mask:
    """Lowering some actions is raising all the others, tau included."""
    return np.array([(each in priority.actions) == priority.is_high for each in actions], np.bool_)


def surviving(source: Indices, is_preferred: Mask) -> Indices:
    """The preferred steps, and all those of a state that has none."""
    has_preferred = np.zeros(int(source.max(initial=0)) + 1, np.bool_)
    has_preferred[source[is_preferred]] = True
    return np.flatnonzero(is_preferred | ~has_preferred[source])
