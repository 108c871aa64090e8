"""The built-in operations and formats. Importing a module registers what is in it.

These load at every start, so each imports its heavy machinery only when it runs.
"""

from lotus_tui.plugins.operations import (
    checking,
    composing,
    executing,
    equivalences,
    formats,
    grouping,
    logs,
    probabilities,
    reshaping,
    simulating,
    tracing,
    viewing,
)

__all__ = [
    "checking",
    "composing",
    "executing",
    "equivalences",
    "formats",
    "grouping",
    "logs",
    "probabilities",
    "reshaping",
    "simulating",
    "tracing",
    "viewing",
]
