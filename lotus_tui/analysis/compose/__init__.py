"""Parallel composition.

A tuple of the components' states is packed into a key (`packing`), and their transitions are
indexed once (`moves`, `guards`). `stepping` gives the steps out of one key or a whole batch.
`explore` follows them breadth-first, numbering keys as it meets them (`numbering`). `product`
makes a machine of what was found, and `naming` labels its states.
"""

from lotus_tui.analysis.compose.product import compose

__all__ = ["compose"]
