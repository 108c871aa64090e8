"""Parallel composition.

A tuple of the components' states is packed into a key (`packing`), and their transitions are
indexed once (`moves`, `guards`). `stepping` gives the steps out of one key or a whole batch.
`explore` follows them breadth-first, numbering keys as it meets them (`numbering`). `product`
makes a machine of what was found, and `names` labels its states. `priority` acts during the
search and `renaming` hides after it. `termination` tells END from a deadlock, and `blame` tells whose
error a step reaches. `unfolding` expands only the states that a simulation visits.
`independence` finds shortcuts in what the components do on their own.
"""

from lotus_tui.analysis.compose.error_origin import violated
from lotus_tui.analysis.compose.product import build, compose, explore_until_fault

__all__ = ["build", "compose", "explore_until_fault", "violated"]
